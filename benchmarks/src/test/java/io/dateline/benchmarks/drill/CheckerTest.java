package io.dateline.benchmarks.drill;

import static io.dateline.benchmarks.drill.History.DAMAGED;
import static io.dateline.benchmarks.drill.History.NULL;
import static io.dateline.benchmarks.drill.History.Outcome.ACKNOWLEDGED;
import static io.dateline.benchmarks.drill.History.Outcome.REFUSED;
import static io.dateline.benchmarks.drill.History.Outcome.UNKNOWN;
import static io.dateline.benchmarks.drill.History.PRESENT;
import static io.dateline.benchmarks.drill.History.Table.CARGO;
import static io.dateline.benchmarks.drill.History.Table.EVENT;
import static io.dateline.benchmarks.drill.History.Table.PERMIT;
import static io.dateline.benchmarks.drill.History.Table.TALLY;
import static io.dateline.benchmarks.drill.Violation.Harm.LOST;
import static io.dateline.benchmarks.drill.Violation.Harm.RESURRECTED;
import static io.dateline.benchmarks.drill.Violation.Harm.STALE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.benchmarks.drill.History.Answer;
import io.dateline.benchmarks.drill.History.Edit;
import io.dateline.benchmarks.drill.History.Outcome;
import io.dateline.benchmarks.drill.History.Read;
import io.dateline.benchmarks.drill.History.Row;
import io.dateline.benchmarks.drill.History.Table;
import io.dateline.benchmarks.drill.History.Write;
import io.dateline.benchmarks.drill.Violation.Harm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Histories of one row, number 5. Each read takes five microseconds. */
class CheckerTest {
    private static final long SECOND = 1_000_000;
    private static final Duration GRACE = Duration.ofSeconds(2);
    private static final Edit DELETE_RANGE = Edit.delete(EVENT, 2, 8);

    private final History history = new History(new ArrayList<>(), new ArrayList<>());

    @Test
    void catchesALostWrite() {
        acknowledged(10, 20, put(1));
        assertThat(harm(read(30, row(1)))).isEmpty();
        assertThat(harm(read(30))).containsExactly(LOST);

        acknowledged(40, 50, put(2));
        assertThat(harm(atRest(read(60, row(1))))).containsExactly(LOST);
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
        acknowledged(30, 40, Edit.put(EVENT, 5, 0, 1, 2));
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
        write(30, 40, 0, UNKNOWN, put(2));
        acknowledged(80, 90, put(3));
        assertThat(harm(read(50, row(2)), read(60, row(1)), read(70, row(2)))).isEmpty();
        assertThat(harm(read(50))).containsExactly(LOST);
        assertThat(harm(read(100, row(2)))).containsExactly(STALE);
    }

    @Test
    void allowsForExactlyTheSkewBetweenTwoWriters() {
        write(10, 20, 60, ACKNOWLEDGED, put(1));
        write(120, 130, -40, ACKNOWLEDGED, put(2));
        assertThat(harm(read(200, row(1)))).isEmpty();
        assertThat(harm(read(200, row(2)))).isEmpty();

        history.writes().remove(1);
        write(121, 130, -40, ACKNOWLEDGED, put(2));
        assertThat(harm(read(200, row(1)))).containsExactly(STALE);
    }

    @Test
    void aLaterWriteWithAnEarlierTimestampMustLose() {
        write(10, 20, 100, ACKNOWLEDGED, put(1));
        acknowledged(30, 40, put(2));
        assertThat(harm(read(50, row(1)))).isEmpty();
        assertThat(harm(read(50, row(2)))).containsExactly(STALE);
    }

    @Test
    void catchesAValueThatExpiresEarlyOrLate() {
        acknowledged(0, 10, permit(1).expiringIn(20));
        assertThat(harm(read(PERMIT, 13 * SECOND))).containsExactly(LOST);
        assertThat(harm(read(PERMIT, 15 * SECOND), read(PERMIT, 25 * SECOND, row(1)), read(PERMIT, 26 * SECOND)))
                .isEmpty();
        assertThat(harm(read(PERMIT, 26 * SECOND, row(1)))).containsExactly(RESURRECTED);
        assertThat(harm(read(PERMIT, 26 * SECOND, row(NULL)))).containsExactly(RESURRECTED);
    }

    @Test
    void anExpiryDoesNotBringBackTheValueBeforeIt() {
        acknowledged(0, 10, permit(1));
        acknowledged(20, 30, permit(2).expiringIn(20));
        assertThat(harm(read(PERMIT, 30 * SECOND))).isEmpty();
        assertThat(harm(read(PERMIT, 30 * SECOND, row(1)))).containsExactly(RESURRECTED);
    }

    @Test
    void catchesAnIndexThatMissesARowOrKeepsOne() {
        acknowledged(10, 20, permit(1));
        acknowledged(40, 50, permit(2));
        assertThat(harm(heldBy(1, 30, row(1)), heldBy(2, 30), heldBy(1, 60), heldBy(2, 60, row(2))))
                .isEmpty();
        assertThat(harm(heldBy(2, 60))).containsExactly(LOST);
        assertThat(harm(heldBy(1, 60, row(1)))).containsExactly(STALE);
        assertThat(harm(heldBy(1, 60, row(2)))).containsExactly(STALE);
    }

    @Test
    void catchesAnElementThatIsLostBroughtBackOrDoubled() {
        acknowledged(10, 20, Edit.put(CARGO, 5, 0b001_000, 0, 1));
        acknowledged(10, 20, Edit.put(CARGO, 5, 0b000_011, 0, 2));
        acknowledged(30, 40, Edit.put(CARGO, 5, 0, 0b000_010, 3));
        assertThat(harm(read(CARGO, 50, row(2, NULL, NULL, PRESENT)))).isEmpty();
        assertThat(harm(read(CARGO, 50, row(2, NULL, NULL, NULL)))).containsExactly(LOST);
        assertThat(harm(read(CARGO, 50, row(2, 2, NULL, PRESENT)))).containsExactly(RESURRECTED);
        assertThat(harm(read(CARGO, 50, row(2, NULL, NULL, DAMAGED)))).containsExactly(STALE);

        acknowledged(60, 70, Edit.put(CARGO, 5, 0, 0b001_000, 4));
        assertThat(harm(read(CARGO, 80, row(2, NULL, NULL, PRESENT)))).containsExactly(RESURRECTED);
    }

    @Test
    void checksAnAddedColumnInTheReadsThatHaveIt() {
        acknowledged(10, 20, Edit.put(EVENT, 5, 0b1000, 0, 1));
        assertThat(harm(read(30, row(NULL, NULL, NULL)), read(30, row(NULL, NULL, NULL, 1))))
                .isEmpty();
        assertThat(harm(read(30, row(NULL, NULL, NULL, NULL)))).containsExactly(LOST);
    }

    @Test
    void catchesALostConditionalWrite() {
        acknowledged(10, 20, Edit.conditional(5, 0, 1));
        acknowledged(30, 40, Edit.conditional(5, 1, 2));
        assertThat(harm(read(TALLY, 38, row(0, 1)), read(TALLY, 50, row(1, 2)))).isEmpty();
        assertThat(harm(read(TALLY, 50, row(0, 1)))).containsExactly(STALE);
        assertThat(harm(atRest(read(TALLY, 50, row(0, 1))))).containsExactly(LOST);
        assertThat(harm(read(TALLY, 50))).containsExactly(LOST);
    }

    @Test
    void catchesTwoConditionalWritesThatMadeOneVersion() {
        write(10, 20, 0, UNKNOWN, Edit.conditional(5, 0, 1));
        acknowledged(30, 40, Edit.conditional(5, 0, 2));
        assertThat(harm(read(TALLY, 50, row(0, 2)))).isEmpty();
        assertThat(harm(read(TALLY, 22, row(0, 1)))).containsExactly(LOST);

        acknowledged(30, 40, Edit.conditional(5, 0, 3));
        assertThat(harm()).containsExactly(LOST);
    }

    @Test
    void catchesARefusalThatHadNoCauseOrThatTookEffect() {
        write(10, 20, 0, REFUSED, Edit.conditional(5, 0, 1));
        assertThat(harm()).containsExactly(STALE);

        write(15, 25, 0, UNKNOWN, Edit.conditional(5, 0, 2));
        assertThat(harm(read(TALLY, 30, row(0, 2)))).isEmpty();
        assertThat(harm(read(TALLY, 30, row(0, 1)))).containsExactly(STALE);
    }

    @Test
    void aKilledProcessLeavesItsWritesUnanswered(@TempDir Path directory) throws IOException {
        Path path = directory.resolve("history");
        try (HistoryFile file = new HistoryFile(path)) {
            file.end(file.begin(List.of(put(1))), ACKNOWLEDGED);
            file.begin(List.of(DELETE_RANGE));
            file.add(read(30, row(1)));
        }
        Files.writeString(path, "E{\"call\":2,\"at", StandardOpenOption.APPEND);
        HistoryFile.load(path, 7, Long.MAX_VALUE, history);

        assertThat(history.writes()).extracting(Write::outcome).containsExactly(ACKNOWLEDGED, UNKNOWN);
        assertThat(history.writes()).extracting(Write::skew).containsOnly(7L);
        assertThat(history.writes().get(1).edits()).containsExactly(DELETE_RANGE);
        assertThat(history.writes().get(1).end()).isEqualTo(Long.MAX_VALUE);
        assertThat(history.reads()).containsExactly(read(30, row(1)));
    }

    @Test
    void aViolationOrAnUnfinishedMigrationFailsTheDrill() {
        acknowledged(10, 20, put(1));
        write(10, 20, 0, UNKNOWN, put(2));
        history.reads().add(read(30));
        Result lost = new Result(history, Checker.check(history, GRACE), Map.of("pause", 3), null);
        assertThat(lost.summary()).isEqualTo("acknowledged=1 lost=1 resurrected=0 stale=0 faults=3");
        assertThat(lost.passed()).isFalse();
        assertThat(new Result(history, List.of(), Map.of(), "too slow").passed())
                .isFalse();
    }

    private void acknowledged(long start, long end, Edit edit) {
        write(start, end, 0, ACKNOWLEDGED, edit);
    }

    private void write(long start, long end, long skew, Outcome outcome, Edit edit) {
        history.writes().add(new Write(start, end, skew, outcome, List.of(edit)));
    }

    private List<Harm> harm(Read... reads) {
        return Checker.check(new History(history.writes(), List.of(reads)), GRACE).stream()
                .map(Violation::harm)
                .toList();
    }

    private static Edit put(long value) {
        return Edit.put(EVENT, 5, 1, 0, value);
    }

    private static Edit permit(long value) {
        return Edit.put(PERMIT, 5, 1, 0, value);
    }

    private static Row row(long... cells) {
        return new Row(5, LongStream.of(cells).boxed().toList());
    }

    private static Read read(long start, Row... rows) {
        return read(EVENT, start, rows);
    }

    private static Read read(Table table, long start, Row... rows) {
        return new Read(start, start + 5, false, new Answer(table, 0, 10, List.of(rows)));
    }

    private static Read heldBy(int holder, long start, Row... rows) {
        return new Read(start, start + 5, false, new Answer(PERMIT, 0, 10, holder, List.of(rows)));
    }

    private static Read atRest(Read read) {
        return new Read(read.start(), read.end(), true, read.answer());
    }
}
