package io.dateline.sync;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.dateline.Dateline;
import io.dateline.Phase;
import io.dateline.internal.write.Timestamps;
import io.dateline.migration.Migration;
import io.dateline.migration.Move;
import io.dateline.migration.MoveHeldException;
import io.dateline.migration.Scope;
import io.dateline.sync.Difference.Kind;
import io.dateline.testkit.CassandraExtension;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class PlantedFaultsTest {
    private static final int ROWS = 3000;
    private static final int FAULTS = 1000;
    private static final List<Kind> KINDS = List.of(
            Kind.MISSING_ROW,
            Kind.EXTRA_ROW,
            Kind.CHANGED_CELL,
            Kind.MISSING_CELL,
            Kind.EXTRA_CELL,
            Kind.WRONG_TTL,
            Kind.MISPLACED_ROW);

    @RegisterExtension
    final CassandraExtension cassandra = new CassandraExtension();

    private CqlSession legacy;
    private CqlSession target;

    @Test
    void verifyFindsEveryFaultAndRepairRemovesThemAll() {
        Fleet.create(cassandra.legacy(), ROWS);
        legacy = cassandra.legacy().session();
        target = cassandra.target().session();
        try (Dateline dateline = Fleet.open(legacy, target, Fleet.QUICK)) {
            Migration migration = dateline.migration("position");
            Sync sync = dateline.sync("position")
                    .with(Fleet.OPTIONS.withExamples(2 * FAULTS))
                    .by("ada");
            migration.move(Move.to(Phase.SHADOW_READ, Fleet.EVERYTHING), Fleet.WAIT);
            sync.backfill(Scope.all()).await();
            assertThat(sync.verify(Scope.all()).await().gateOpened()).isTrue();
            assertThat(migration.audit(1).get(0).by()).isEqualTo("ada");
            Map<Integer, Kind> planted = plant();

            SyncReport found = sync.verify(Scope.all()).await();

            assertThat(found.verdict()).isEqualTo(Verdict.DIFFERENT);
            assertThat(found.differences().stream()
                            .map(difference -> difference.kind() + " " + difference.key())
                            .sorted())
                    .hasSize(FAULTS)
                    .containsExactlyElementsOf(planted.entrySet().stream()
                            .map(fault -> fault.getValue() + " " + key(fault.getKey()))
                            .sorted()
                            .toList());
            assertThat(new JsonMapper().valueToTree(found).toString())
                    .contains("\"columns\":[\"note\"]")
                    .doesNotContain("secret", "wrong");
            assertThatThrownBy(() -> migration.move(Move.to(Phase.HANDOVER, Scope.all())))
                    .as("a difference shuts the gate again")
                    .isInstanceOf(MoveHeldException.class);

            SyncReport repair = sync.repair(Scope.all()).await();

            assertThat(repair.verdict()).isEqualTo(Verdict.CLEAN);
            assertThat(repair.counts().found()).isEqualTo(found.counts().found());
            Fleet.assertSameRows(legacy, target);
            assertThat(Dump.of(target, "position_2024_.*", "TTL(speed)")).containsOnly("null");
            assertThat(sync.verify(Scope.all()).await().gateOpened()).isTrue();
        }
    }

    /** Half of the faults bear a recent write time, and half an old one. */
    private Map<Integer, Kind> plant() {
        Map<Integer, Integer> buckets = new HashMap<>();
        for (String row : Dump.of(target, "position_2024_.*", "speed, dateline_bucket")) {
            buckets.put(Integer.valueOf(row.split("\\|")[0]), Integer.valueOf(row.split("\\|")[1]));
        }
        List<Integer> rows = new ArrayList<>(IntStream.range(0, ROWS).boxed().toList());
        Collections.shuffle(rows, new Random(1));
        Map<Integer, Kind> planted = new HashMap<>();
        for (int row : rows.subList(0, FAULTS)) {
            Kind kind = KINDS.get(planted.size() % KINDS.size());
            planted.put(row, kind);
            String table =
                    "position_2024_0" + Fleet.at(row).atZone(ZoneOffset.UTC).getMonthValue();
            String time = " USING TIMESTAMP " + (row % 2 == 0 ? 2000 : Timestamps.now());
            String where = " WHERE account = %d AND at = %d"
                    .formatted(Fleet.account(row), Fleet.at(row).toEpochMilli());
            String home = where + " AND dateline_bucket = " + buckets.get(row);
            switch (kind) {
                case MISSING_ROW -> target.execute("DELETE FROM " + table + time + home);
                case EXTRA_ROW -> legacy.execute("DELETE FROM position" + time + where);
                case CHANGED_CELL -> target.execute("UPDATE " + table + time + " SET doc = textAsBlob('wrong')" + home);
                case MISSING_CELL -> target.execute("DELETE note FROM " + table + time + home);
                case EXTRA_CELL -> legacy.execute("DELETE note FROM position" + time + where);
                case WRONG_TTL -> target.execute("UPDATE " + table + time + " AND TTL 9000 SET speed = " + row + home);
                default ->
                    target.execute("UPDATE " + table + time + " SET speed = " + row + where + " AND dateline_bucket = "
                            + (buckets.get(row) + 1 + row % 4));
            }
        }
        return planted;
    }

    private static String key(int row) {
        return "(account=%d, at=%s)".formatted(Fleet.account(row), TypeCodecs.TIMESTAMP.format(Fleet.at(row)));
    }
}
