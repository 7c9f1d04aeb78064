package io.dateline.cases;

import static io.dateline.Condition.eq;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.Dateline;
import io.dateline.Field;
import io.dateline.InvalidRequestException;
import io.dateline.Order;
import io.dateline.Page;
import io.dateline.Query;
import io.dateline.RoutedTable;
import io.dateline.Store;
import io.dateline.TableSpec;
import io.dateline.testkit.CassandraExtension;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Cursors of orders that rest on values outside the key. Row n of a team has pay 10 n. */
class SortedCursorsTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static CqlSession session;
    private static Dateline dateline;
    private static RoutedTable staff;
    private static int team;

    private Query ofTeam;
    private Query byPay;

    @BeforeAll
    static void open() {
        session = cassandra.legacy().session();
        session.execute("CREATE TABLE staff (team int, id int, pay int, illness text, PRIMARY KEY (team, id))");
        dateline = Dateline.builder().legacy(Store.of(session)).build();
        staff = dateline.open(TableSpec.builder("staff").build());
    }

    @AfterAll
    static void close() {
        dateline.close();
    }

    @BeforeEach
    void fill() {
        team++;
        IntStream.rangeClosed(1, 9).forEach(id -> put(id, 10 * id));
        ofTeam = Query.where(eq("team", team));
        byPay = ofTeam.select("id").orderBy(Order.asc("pay")).limit(3);
    }

    @Test
    void aCursorDoesNotDependOnTheValuesThatOrderTheRows() {
        List<Query> queries = List.of(
                byPay,
                ofTeam.select("id").orderBy(Order.desc("illness")).limit(2),
                ofTeam.select(Field.count()).groupBy("illness").limit(2),
                ofTeam.select(Field.sum("pay"))
                        .groupBy("id")
                        .orderBy(Order.desc("sum(pay)"))
                        .limit(2),
                ofTeam.groupBy("id").orderBy(Order.asc("illness")).limit(2));
        List<String> cursors = queries.stream().map(SortedCursorsTest::next).toList();
        assertThat(cursors)
                .noneMatch(cursor -> new String(Base64.getUrlDecoder().decode(cursor), ISO_8859_1).contains("secret"));

        for (int id = 1; id <= 9; id++) {
            session.execute(
                    "UPDATE staff SET pay = ?, illness = ? WHERE team = ? AND id = ?", id, "other" + id % 4, team, id);
        }
        assertThat(queries.stream().map(SortedCursorsTest::next).toList()).isEqualTo(cursors);
    }

    @Test
    void pagesOfGroupsAndOffsetsAddUpToTheWhole() {
        Query groups = ofTeam.select(Field.sum("pay")).groupBy("illness").orderBy(Order.desc("sum(pay)"));
        List<String> seen = new ArrayList<>();
        for (String cursor = ""; cursor != null; ) {
            Page<Row> page = staff.page(groups.limit(1).after(cursor));
            seen.add(page.items().get(0).getString("illness"));
            cursor = page.nextCursor().orElse(null);
        }
        assertThat(seen).containsExactly("secret1", "secret0", "secret3", "secret2");

        Page<Row> skipping = staff.page(byPay.offset(1).after(next(byPay)));
        assertThat(ids(skipping.items())).containsExactly(5, 6, 7);
        assertThat(after(skipping.cursorAt(1))).containsExactly(7, 8, 9);
    }

    @Test
    void rowsMayComeAndGoAfterTheCursor() {
        String cursor = next(byPay);
        put(10, 35);
        put(9, 45);
        delete(5);

        assertThat(after(cursor)).containsExactly(10, 4, 9);
    }

    @Test
    void rowsMayComeAndGoBeforeTheCursor() {
        String cursor = next(byPay);
        IntStream.rangeClosed(1, 3).forEach(SortedCursorsTest::delete);
        assertThat(after(cursor)).containsExactly(4, 5, 6);

        IntStream.rangeClosed(11, 20).forEach(id -> put(id, 1));
        assertThat(after(cursor)).containsExactly(4, 5, 6);
        assertThat(after(next(byPay.after(cursor)))).containsExactly(7, 8, 9);
    }

    @Test
    void aRowThatCrossesTheCursorIsRefusedRatherThanSkippedOrRepeated() {
        String cursor = next(byPay);

        put(3, 85);
        assertRefused(cursor);
        put(3, 30);
        put(8, 5);
        assertRefused(cursor);
        put(8, 80);
        assertThat(after(cursor)).containsExactly(4, 5, 6);
    }

    private void assertRefused(String cursor) {
        assertThatThrownBy(() -> after(cursor))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining("Start again from the first page");
    }

    private List<Integer> after(String cursor) {
        return ids(staff.list(byPay.after(cursor)));
    }

    private static String next(Query query) {
        return staff.page(query).nextCursor().orElseThrow();
    }

    private static List<Integer> ids(List<Row> rows) {
        return rows.stream().map(row -> row.getInt("id")).toList();
    }

    private static void put(int id, int pay) {
        session.execute(
                "INSERT INTO staff (team, id, pay, illness) VALUES (?, ?, ?, ?)", team, id, pay, "secret" + id % 4);
    }

    private static void delete(int id) {
        session.execute("DELETE FROM staff WHERE team = ? AND id = ?", team, id);
    }
}
