package io.dateline.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.InvalidRequestException;
import io.dateline.migration.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArgumentsTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @Test
    void coversEveryRoutedRowByDefault() {
        assertThat(verify().scope(BERLIN)).isEqualTo(Scope.all());
        assertThat(verify().action).isEqualTo(Arguments.Action.VERIFY);
    }

    @Test
    void readsWhatPeopleType(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("accounts"), "\uFEFF7\r\n\r\n 8 \n");
        Arguments arguments = verify(
                "--Accounts=1, 2;\"New York\"",
                "--accounts-file=" + file,
                "--percent=10 %",
                "--except",
                "3",
                "--from",
                "2026/3/1",
                "--to=2026-04-01 06:00Z",
                "--rows-per-second=50,000",
                "--splits=1_024");

        assertThat(arguments.scope(BERLIN))
                .isEqualTo(new Scope(
                        10,
                        List.of("1", "2", "New York", "7", "8"),
                        List.of("3"),
                        Instant.parse("2026-02-28T23:00:00Z"),
                        Instant.parse("2026-04-01T06:00:00Z")));
        assertThat(arguments.options().rowsPerSecond()).isEqualTo(50_000);
        assertThat(arguments.options().splits()).isEqualTo(1024);
    }

    @Test
    void aRateBelowTheParallelismIsKeptTo() {
        assertThat(verify("--rows-per-second=3").options().parallelism()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --accounts=,            | The scope is empty
            --accounts-file=absent  | absent cannot be read
            --percent=1,5           | is not a whole number
            --from=01/02/2026       | Write the year first
            --splits=0              | splits must be from 1
            --parallelism=many      | --parallelism
            --password=hunter2      | There is no option --password.
            hunter2                 | more words than an action and a table
            """)
    void refusesWithTheCause(String argument, String message) {
        assertThatThrownBy(() -> {
                    verify(argument).scope(BERLIN);
                    verify(argument).options();
                })
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void namesTheActions() {
        assertThatThrownBy(() -> Arguments.parse("copy", "position", "--config=x"))
                .hasMessageContainingAll("BACKFILL", "VERIFY", "REPAIR");
        assertThat(Arguments.parse("--help").help).isTrue();
        assertThat(Arguments.usage()).contains("--rows-per-second", "Default: 256");
    }

    private static Arguments verify(String... more) {
        return Arguments.parse(Stream.concat(Stream.of("Verify", "position", "--config", "x"), Stream.of(more))
                .toArray(String[]::new));
    }
}
