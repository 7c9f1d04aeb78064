package io.dateline.spring.internal.cql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.spring.internal.cql.Cql.Comparison;
import io.dateline.spring.internal.cql.Cql.Relation;
import io.dateline.spring.internal.cql.Cql.Term;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CqlTest {
    private static final Map<Comparison, String> SYMBOLS = Map.of(
            Comparison.EQ,
            "=",
            Comparison.NE,
            "!=",
            Comparison.LT,
            "<",
            Comparison.LE,
            "<=",
            Comparison.GT,
            ">",
            Comparison.GE,
            ">=");

    @Property(seed = "1")
    void anySpellingOfAStatementParsesBackToIt(@ForAll("statements") Cql statement, @ForAll long spelling) {
        String text = new Printer(new Random(spelling)).print(statement);

        assertThat(Cql.parse(text)).as(text).isEqualTo(statement);
    }

    @Property(seed = "2", tries = 3000)
    void damagedTextParsesOrIsRefusedButNeverCrashes(@ForAll("statements") Cql statement, @ForAll long seed) {
        Random random = new Random(seed);
        StringBuilder text = new StringBuilder(new Printer(random).print(statement));
        int at = random.nextInt(text.length());
        String noise = "'\"?:#{}()[]$,;.-*/ 0aé";
        text.replace(at, at + random.nextInt(12), String.valueOf(noise.charAt(random.nextInt(noise.length()))));

        Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(() -> Cql.parse(text.toString()));

        assertThat(thrown == null || thrown instanceof InvalidRequestException)
                .as("%s: %s", text, thrown)
                .isTrue();
    }

    @Test
    void bareMarkersAreNumberedInTheOrderWritten() {
        Cql.Update update = (Cql.Update) Cql.parse("UPDATE t USING TTL ? SET a = ? WHERE k = ?");

        assertThat(List.of(
                        update.ttl(),
                        update.assignments().get("a"),
                        update.where().get(0).terms().get(0)))
                .containsExactly(new Cql.Positional(0), new Cql.Positional(1), new Cql.Positional(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            INSERT INTO t (a) VALUES (1)                    | INSERT cannot
            truncate t                                      | TRUNCATE cannot
            SELECT JSON * FROM t                            | SELECT JSON
            SELECT writetime(a) FROM t                      | writetime()
            SELECT sum(cast(a AS double)) FROM t            | cast()
            SELECT * FROM t WHERE token(k) > ?0             | token()
            SELECT * FROM t WHERE k = now()                 | now()
            SELECT * FROM t WHERE (a, b) > (1, 2)           | several columns
            SELECT * FROM t WHERE a = 1 OR a = 2            | OR cannot
            SELECT * FROM t WHERE m['k'] = 1                | element or field of m
            SELECT * FROM t ORDER BY v ANN OF ?0            | ANN OF
            SELECT * FROM t WHERE a = 'open                 | never closed
            SELECT * FROM t; SELECT * FROM u                | Expected the end at character 18
            UPDATE t SET a = a + 1 WHERE k = 1              | assignment to a
            UPDATE t SET a = [1] + a WHERE k = 1            | assignment to a
            UPDATE t SET a += [1] WHERE k = 1               | assignment to a
            UPDATE t SET a = {?0} WHERE k = 1               | parameter inside a collection
            UPDATE t USING TTL 1 AND TIMESTAMP 2 SET a = 1  | USING TIMESTAMP
            UPDATE t SET a = 1 WHERE k = 1 IF EXISTS        | lightweight transaction
            DELETE FROM t                                   | Expected 'where'
            """)
    void aRefusalNamesTheConstruct(String cql, String construct) {
        assertThatThrownBy(() -> Cql.parse(cql))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(construct);
    }

    @Provide
    Arbitrary<Cql> statements() {
        Arbitrary<String> names =
                Arbitraries.of("a", "speed_2", "count", "json", "key", "ttl", "createDate", "from", "x \"y\"", "e1");
        Arbitrary<Term> terms = Arbitraries.oneOf(
                Arbitraries.integers().between(0, 20).<Term>map(Cql.Positional::new),
                Arbitraries.of("from", "aB_1").<Term>map(Cql.Named::new),
                Arbitraries.of("#{#key.id}", "#{{1,2}}", "${page.size}").<Term>map(Cql.Expression::new),
                Arbitraries.of(
                                "-1",
                                "1.5e-3",
                                "true",
                                "null",
                                "0xCAFE",
                                "1h30m",
                                "{'a':[1,2]}",
                                "123e4567-e89b-12d3-a456-426614174000")
                        .<Term>map(Cql.Literal::new),
                Arbitraries.strings()
                        .withChars("a' \"?0:b-/*;é\n")
                        .ofMaxLength(8)
                        .<Term>map(text -> new Cql.Literal("'" + text.replace("'", "''") + "'")));
        Arbitrary<Relation> relations = Combinators.combine(
                        names,
                        Arbitraries.of(Comparison.class),
                        terms.list().ofMinSize(1).ofMaxSize(3))
                .as((name, comparison, all) ->
                        new Relation(name, comparison, comparison == Comparison.IN ? all : all.subList(0, 1)));
        Arbitrary<List<Relation>> where = relations.list().ofMinSize(1).ofMaxSize(4);
        Arbitrary<Cql.TableName> tables =
                Combinators.combine(names.injectNull(0.7), names).as(Cql.TableName::new);
        Arbitrary<Field> fields = Arbitraries.oneOf(
                names.map(Field::column),
                Arbitraries.just(Field.count()),
                Combinators.combine(names, names)
                        .as((name, alias) -> Field.column(name).as(alias)),
                Combinators.combine(
                                Arbitraries.of(Field.Function.class).filter(f -> f != Field.Function.COUNT_DISTINCT),
                                names,
                                names)
                        .<Field>as(Field.Aggregate::new));
        Arbitrary<Order> orders = Arbitraries.oneOf(names.map(Order::asc), names.map(Order::desc));
        return Arbitraries.oneOf(
                Combinators.combine(
                                fields.list().ofMaxSize(3),
                                tables,
                                relations.list().ofMaxSize(4),
                                names.list().ofMaxSize(2),
                                orders.list().ofMaxSize(2),
                                terms.injectNull(0.5),
                                terms.injectNull(0.5),
                                Arbitraries.integers().between(0, 3))
                        .<Cql>as((selected, table, tests, groups, order, perPartition, limit, flags) -> new Cql.Select(
                                flags > 1, selected, table, tests, groups, order, perPartition, limit, flags % 2 == 1)),
                Combinators.combine(names.list().ofMaxSize(2), tables, where).<Cql>as(Cql.Delete::new),
                Combinators.combine(
                                tables,
                                terms.injectNull(0.5),
                                Arbitraries.maps(names, terms).ofMinSize(1).ofMaxSize(3),
                                where)
                        .<Cql>as(Cql.Update::new));
    }

    /** Writes a statement with random letter case, quoting, spacing and comments. */
    private static final class Printer {
        private final Random random;
        private final StringBuilder text = new StringBuilder();

        Printer(Random random) {
            this.random = random;
        }

        String print(Cql cql) {
            if (cql instanceof Cql.Select select) {
                words(select.distinct() ? "select distinct" : "select");
                words(select.fields().isEmpty() ? "*" : "");
                list("", ",", select.fields(), this::field);
                table("from", cql);
                list("where", "and", cql.where(), this::relation);
                list("group by", ",", select.groupBy(), this::name);
                list("order by", ",", select.orderBy(), order -> {
                    name(order.column());
                    words(order.descending() ? "desc" : pick("asc", ""));
                });
                optional("per partition limit", select.perPartitionLimit());
                optional("limit", select.limit());
                words(select.allowFiltering() ? "allow filtering" : "");
            } else if (cql instanceof Cql.Update update) {
                table("update", cql);
                optional("using ttl", update.ttl());
                list("set", ",", List.copyOf(update.assignments().keySet()), column -> {
                    name(column);
                    optional("=", update.assignments().get(column));
                });
                list("where", "and", cql.where(), this::relation);
            } else {
                words("delete");
                list("", ",", ((Cql.Delete) cql).columns(), this::name);
                table("from", cql);
                list("where", "and", cql.where(), this::relation);
            }
            return text + pick("", ";");
        }

        private void table(String keyword, Cql cql) {
            words(keyword);
            if (cql.table().keyspace() != null) {
                name(cql.table().keyspace());
                words(".");
            }
            name(cql.table().name());
        }

        private void field(Field field) {
            if (field.equals(Field.count())) {
                words(pick("count(*)", "count ( 1 )"));
                return;
            }
            if (field instanceof Field.Aggregate aggregate) {
                words(pick("", "system.") + aggregate.function() + "(");
                name(aggregate.column());
                words(")");
            } else {
                name(((Field.Column) field).column());
            }
            if (!field.equals(Field.column(field.name()))) {
                words("as");
                name(field.name());
            }
        }

        private void relation(Relation relation) {
            name(relation.column());
            words(SYMBOLS.getOrDefault(
                    relation.comparison(), relation.comparison().name().replace('_', ' ')));
            boolean listed =
                    relation.comparison() == Comparison.IN && (relation.terms().size() > 1 || random.nextBoolean());
            list(listed ? "(" : "", ",", relation.terms(), this::term);
            words(listed ? ")" : "");
        }

        private void optional(String keywords, Term term) {
            list(keywords, "", term == null ? List.<Term>of() : List.of(term), this::term);
        }

        private void term(Term term) {
            if (term instanceof Cql.Positional positional) {
                token("?" + positional.index());
            } else if (term instanceof Cql.Named named) {
                token(":" + named.name());
            } else if (term instanceof Cql.Expression expression) {
                token(pick("?", ":") + expression.text());
            } else {
                token(((Cql.Literal) term).text());
            }
        }

        private void name(String name) {
            if (name.matches("[a-z][a-z0-9_]*") && !name.equals("from") && random.nextBoolean()) {
                words(name);
            } else {
                token('"' + name.replace("\"", "\"\"") + '"');
            }
        }

        private <T> void list(String opening, String separator, List<T> items, Consumer<T> item) {
            for (int i = 0; i < items.size(); i++) {
                words(i == 0 ? opening : separator);
                item.accept(items.get(i));
            }
        }

        private void words(String words) {
            for (String word : words.split(" ")) {
                token(pick(word.toLowerCase(Locale.ROOT), word.toUpperCase(Locale.ROOT)));
            }
        }

        private void token(String token) {
            text.append(token).append(pick(" ", " ", "\n\t", " /* ?1 ' */ ", " -- :x\n"));
        }

        private String pick(String... choices) {
            return choices[random.nextInt(choices.length)];
        }
    }
}
