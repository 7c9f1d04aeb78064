package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.Checker.Harm.LOST;
import static io.dateline.benchmarks.drill.Checker.Harm.RESURRECTED;
import static io.dateline.benchmarks.drill.Checker.Harm.STALE;
import static io.dateline.benchmarks.drill.History.NULL;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.benchmarks.drill.Checker.Harm;
import io.dateline.benchmarks.drill.Checker.Violation;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Kind;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.benchmarks.drill.History.Write;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Histories of one row, in slot 5. Each read takes five microseconds. */
class CheckerTest {
    private static final Edit DELETE_RANGE = Edit.delete(0, 2, 8);
    private static final Edit SET_NULL = new Edit(Kind.UPDATE, 0, 5, 6, 0, 1, NULL);

    private final History history = new History(new ArrayList<>(), new ArrayList<>());

    @Test
    void catchesALostWrite() {
        acknowledged(10, 20, put(1));
        assertThat(harm(read(30, row(1)))).isEmpty();
        assertThat(harm(read(30))).containsExactly(LOST);

        acknowledged(40, 50, put(2));
        assertThat(harm(new Read(60, 65, true, 0, 0, 10, List.of(row(1))))).containsExactly(LOST);
    }

    @Test
    void catchesAStaleRead() {
        acknowledged(10, 20, put(1));
        acknowledged(30, 40, put(2));

        assertThat(harm(read(38, row(1)))).isEmpty();
        assertThat(harm(read(41, row(1)))).containsExactly(STALE);
    }

    @Test
    void catchesAResurrectedRowAndItsBareKey() {
        acknowledged(10, 20, put(1));
        acknowledged(30, 40, DELETE_RANGE);

        assertThat(harm(read(50))).isEmpty();
        assertThat(harm(read(50, row(1)))).containsExactly(RESURRECTED);
        assertThat(harm(read(50, row(NULL)))).containsExactly(RESURRECTED);
    }

    @Test
    void catchesAResurrectedCell() {
        acknowledged(10, 20, put(1));
        acknowledged(30, 40, SET_NULL);

        assertThat(harm(read(50, row(NULL)))).isEmpty();
        assertThat(harm(read(50, row(1)))).containsExactly(RESURRECTED);
    }

    @Test
    void catchesWhatNobodyHadWritten() {
        acknowledged(10, 20, put(1));

        assertThat(harm(read(1, row(1)))).containsExactly(STALE);
        assertThat(harm(read(30, row(7)))).containsExactly(STALE);
        assertThat(harm(read(30, row(1), row(1)))).containsExactly(STALE);
    }

    @Test
    void theLastEditOfABulkWriteWins() {
        acknowledged(10, 20, put(1), DELETE_RANGE, put(2));

        assertThat(harm(read(12, row(1)), read(13), read(30, row(2)))).isEmpty();
        assertThat(harm(read(30, row(1)))).containsExactly(STALE);
        assertThat(harm(read(30))).containsExactly(LOST);
    }

    @Test
    void eitherOfTwoOverlappingWritesMayWinButNotBothInTurn() {
        acknowledged(10, 30, put(1));
        acknowledged(20, 40, put(2));

        assertThat(harm(read(50, row(1)), read(60, row(1)))).isEmpty();
        assertThat(harm(read(32, row(1)), read(60, row(2)))).isEmpty();
        assertThat(harm(read(50, row(2)), read(60, row(1)))).containsExactly(STALE);
    }

    @Test
    void aFailedWriteMayComeAndGoUntilItIsReplaced() {
        acknowledged(10, 20, put(1));
        history.writes().add(new Write(30, 40, false, List.of(put(2))));
        acknowledged(80, 90, put(3));

        assertThat(harm(read(50, row(2)), read(60, row(1)), read(70, row(2)))).isEmpty();
        assertThat(harm(read(50))).containsExactly(LOST);
        assertThat(harm(read(100, row(2)))).containsExactly(STALE);
    }

    @Test
    void aKilledProcessLeavesItsWritesUnanswered(@TempDir Path directory) throws IOException {
        Path path = directory.resolve("history");
        try (HistoryFile file = new HistoryFile(path)) {
            file.end(file.begin(List.of(put(1))), true);
            file.begin(List.of(DELETE_RANGE));
            file.add(read(30, row(1)));
        }
        Files.writeString(path, "E{\"call\":2,\"at", StandardOpenOption.APPEND);

        HistoryFile.load(path, Long.MAX_VALUE, history);

        assertThat(history.writes()).extracting(Write::acknowledged).containsExactly(true, false);
        assertThat(history.writes().get(1).edits()).containsExactly(DELETE_RANGE);
        assertThat(history.writes().get(1).end()).isEqualTo(Long.MAX_VALUE);
        assertThat(history.reads()).containsExactly(read(30, row(1)));
    }

    @Test
    void aViolationOrAnUnfinishedMigrationFailsTheDrill() {
        acknowledged(10, 20, put(1), put(2));
        history.reads().add(read(30));
        Drill.Result lost = new Drill.Result(history, Checker.check(history), Map.of("pause", 3), null);

        assertThat(lost.summary()).isEqualTo("acknowledged=2 lost=1 resurrected=0 stale=0 faults=3");
        assertThat(lost.passed()).isFalse();
        assertThat(new Drill.Result(history, List.of(), Map.of(), "too slow").passed())
                .isFalse();
    }

    private void acknowledged(long start, long end, Edit... edits) {
        history.writes().add(new Write(start, end, true, List.of(edits)));
    }

    private List<Harm> harm(Read... reads) {
        return Checker.check(new History(history.writes(), List.of(reads))).stream()
                .map(Violation::harm)
                .toList();
    }

    private static Edit put(long value) {
        return new Edit(Kind.INSERT, 0, 5, 6, 1, 0, value);
    }

    private static Row row(long value) {
        return new Row(5, List.of(value, NULL, NULL));
    }

    private static Read read(long start, Row... rows) {
        return new Read(start, start + 5, false, 0, 0, 10, List.of(rows));
    }
}
