package io.dateline.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.ColumnDefinitions;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import io.dateline.InvalidRequestException;
import io.dateline.internal.concurrent.Futures;
import io.dateline.internal.cql.Cql;
import io.dateline.internal.cql.CqlText;
import io.dateline.internal.cql.Expression;
import io.dateline.testkit.SharedNodes;
import io.dateline.testkit.TestKeyspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks the parser against Cassandra's own, on drawn statements and on mutations of them. Take other draws with {@code -Dseed=2}. */
class CqlParserTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final Pattern PIECE = Pattern.compile("'[^']*'|\\w+|\\S");
    private static final List<String> PIECES = List.of(
            "(",
            ")",
            "[",
            "]",
            "{",
            "}",
            ",",
            ".",
            ";",
            ":",
            "?",
            ":x",
            "'",
            "\"",
            "$$",
            "$$a'b$$",
            "--",
            "//",
            "/*",
            "*/",
            "/* from x */",
            "\n",
            "-",
            "+",
            "*",
            "=",
            "<",
            "..",
            "from",
            "into",
            "update",
            "where",
            "and",
            "in",
            "if",
            "not",
            "exists",
            "null",
            "json",
            "distinct",
            "as",
            "token",
            "ttl",
            "key",
            "limit",
            "t",
            "other",
            "n",
            "(int)",
            "(text)",
            "count",
            "cast",
            "0x",
            "0xFF",
            "1e3",
            "1.",
            "-1",
            "1h30m",
            "P1D",
            "NaN",
            "-Infinity",
            "true",
            "\u00e9",
            "\0",
            "123e4567-e89b-12d3-a456-426614174000");

    private final Dice dice = new Dice(SEED * 7919);
    private final CqlTable table = CqlTable.of(1);

    @Test
    void whatCassandraPreparesIsParsedWithTheSameTablesAndMarkers() {
        try (TestKeyspace keyspace = SharedNodes.legacy().newKeyspace()) {
            CqlSession session = keyspace.session();
            Stream.of(CqlTable.TYPE, table.ddl(), "CREATE TABLE other (k int PRIMARY KEY, n int)")
                    .forEach(session::execute);
            List<String> differences = new CopyOnWriteArrayList<>();
            AtomicInteger accepted = new AtomicInteger();
            List<String> texts = Stream.generate(() -> mutated(dice.below(3)))
                    .limit(Integer.getInteger("texts", 2500))
                    .distinct()
                    .toList();

            Futures.await(Futures.forEach(
                    texts,
                    16,
                    text -> session.prepareAsync(text).toCompletableFuture().handle((prepared, error) -> {
                        if (error == null) {
                            accepted.incrementAndGet();
                            difference(text, prepared).ifPresent(found -> differences.add(found + ": " + text));
                        }
                        return true;
                    })));

            assertThat(accepted).hasValueGreaterThan(texts.size() / 4);
            assertThat(differences).isEmpty();
        }
    }

    @Test
    void anyTextIsParsedOrRefusedWithoutItsValues() {
        int parsed = 0;
        for (int i = 0; i < Integer.getInteger("mutations", 20_000); i++) {
            CqlText text = new CqlText(mutated(1 + dice.below(8)).replace("'a'", "'secret'"));
            try {
                assertThat(text.shape()).isNotNull();
                text.parse();
                assertThat(text.redacted().replaceAll("\".*?\"", "")).doesNotContain("'");
                parsed++;
            } catch (InvalidRequestException refused) {
                assertThat(refused.getMessage()).doesNotContain("'secret' ");
            }
        }
        assertThat(parsed).isPositive();
    }

    @Test
    void aStatementPastTheLimitsIsRefusedButItsTableIsKnown() {
        String head = "UPDATE ks.\"T\" SET n = ";
        for (String value : List.of(
                "[".repeat(200_000),
                "1" + " + 1".repeat(200_000),
                "- ".repeat(200_000),
                "a" + ".a".repeat(200_000),
                "'" + "x".repeat(1 << 20) + "'")) {
            CqlText text = new CqlText(head + value + " WHERE k = 1");
            assertThat(text.tables())
                    .singleElement()
                    .extracting(Cql.TableName::keyspace, Cql.TableName::name)
                    .containsExactly("ks", "T");
            assertThatThrownBy(text::parse)
                    .isInstanceOf(InvalidRequestException.class)
                    .hasMessageMatching(".*(64 levels|at most 1048576).*");
        }
    }

    @Test
    void theRecordedTextHasNoValue() {
        assertThat(new CqlText(
                                "SELECT /* ann */ m['k'] FROM t\nWHERE k IN (1, -2.5, $$x$$) AND b = true AND u = 0xCAFE AND s = 'open")
                        .redacted())
                .isEqualTo("SELECT m[?] FROM t WHERE k IN (?, ...) AND b = ? AND u = ? AND s = an open quote");
    }

    private static Optional<String> difference(String cql, PreparedStatement prepared) {
        CqlText text = new CqlText(cql);
        try {
            Cql parsed = text.parse();
            Set<String> tables = text.tables().stream().map(Cql.TableName::name).collect(Collectors.toSet());
            ColumnDefinitions variables = prepared.getVariableDefinitions();
            for (ColumnDefinitions columns : List.of(variables, prepared.getResultSetDefinitions())) {
                if (columns.size() > 0
                        && !tables.contains(
                                columns.get(columns.size() - 1).getTable().asInternal())) {
                    return Optional.of("other tables, " + tables);
                }
            }
            return markers(parsed) == variables.size() ? Optional.empty() : Optional.of(markers(parsed) + " markers");
        } catch (InvalidRequestException e) {
            return Optional.of(e.getMessage());
        }
    }

    private static long markers(Cql parsed) {
        if (parsed instanceof Cql.Batch batch) {
            return batch.children().isEmpty()
                    ? 0
                    : batch.children().get(batch.children().size() - 1).toMarker();
        }
        List<Expression> terms = new ArrayList<>();
        List<Cql.Relation> relations = new ArrayList<>(((Cql.Single) parsed).where());
        if (parsed instanceof Cql.Select select) {
            select.selectors().forEach(selector -> terms.add(selector.expression()));
            terms.addAll(Arrays.asList(select.limit(), select.perPartitionLimit()));
        } else if (parsed instanceof Cql.Modification write) {
            write.assignments()
                    .forEach(assignment -> terms.addAll(Arrays.asList(assignment.target(), assignment.value())));
            terms.addAll(Arrays.asList(
                    write.using().ttl(),
                    write.using().timestamp(),
                    write.json() == null ? null : write.json().document()));
            relations.addAll(
                    write.precondition() == null
                            ? List.of()
                            : write.precondition().relations());
        }
        relations.forEach(relation -> terms.addAll(List.of(relation.left(), relation.right())));
        return terms.stream()
                .filter(Objects::nonNull)
                .flatMap(Expression::all)
                .filter(Expression.Marker.class::isInstance)
                .count();
    }

    private String mutated(int mutations) {
        String cql = DrawnStatement.draw(table, dice).singles().get(0).cql();
        for (int i = 0; i < mutations; i++) {
            List<int[]> pieces = PIECE.matcher(cql)
                    .results()
                    .map(piece -> new int[] {piece.start(), piece.end()})
                    .toList();
            int[] at = dice.among(pieces);
            String piece = cql.substring(at[0], at[1]);
            String other = dice.among(PIECES);
            cql = cql.substring(0, at[0])
                    + dice.of("", other, other + piece, piece + " " + other + " ", "(" + piece + ")", " " + piece + " ")
                    + cql.substring(at[1]);
        }
        return cql;
    }
}
