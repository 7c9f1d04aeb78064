package io.dateline.spark;

import io.dateline.InvalidRequestException;
import io.dateline.Route;
import io.dateline.migration.Scope;
import io.dateline.sync.SyncOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(name = "spark-submit routing-spark-job.jar", sortOptions = false, usageHelpWidth = 110)
@SuppressWarnings("NullAway.Init") // picocli sets the required fields
final class Arguments {
    enum Action {
        BACKFILL,
        VERIFY,
        REPAIR
    }

    @Parameters(index = "0", paramLabel = "ACTION", description = "backfill, verify or repair")
    Action action;

    @Parameters(index = "1", paramLabel = "TABLE", description = "The routed table's name")
    String table;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "Where the stores are")
    Path config;

    @Option(names = "--accounts", paramLabel = "LIST", description = "Only these accounts, or these and --percent")
    @Nullable
    List<String> accounts;

    @Option(names = "--accounts-file", paramLabel = "FILE", description = "The same, from a file")
    @Nullable
    Path accountsFile;

    @Option(names = "--percent", paramLabel = "N", description = "Only this share of the accounts")
    @Nullable
    String percent;

    @Option(names = "--except", paramLabel = "LIST", description = "Accounts to leave out")
    List<String> except = new ArrayList<>();

    @Option(names = "--from", paramLabel = "DATE", description = "The first row time, such as 2026-03-01")
    @Nullable
    String from;

    @Option(
            names = {"--until", "--to"},
            paramLabel = "DATE",
            description = "The first row time that is left out")
    @Nullable
    String until;

    @Option(names = "--rows-per-second", paramLabel = "N", description = "Over all executors. Default: no limit")
    int rowsPerSecond;

    @Option(names = "--parallelism", paramLabel = "N", description = "Units at once. Default: ${DEFAULT-VALUE}")
    int parallelism = 16;

    @Option(names = "--splits", paramLabel = "N", description = "Units for each store. Default: ${DEFAULT-VALUE}")
    int splits = SyncOptions.DEFAULT.splits();

    @Option(names = "--examples", paramLabel = "N", description = "Differences listed. Default: ${DEFAULT-VALUE}")
    int examples = SyncOptions.DEFAULT.examples();

    @Option(names = "--lifetime", paramLabel = "TEXT", description = "Of keys and elements whose TTL cannot be read")
    @Nullable
    String lifetime;

    @Option(names = "--by", paramLabel = "NAME", description = "Who the audit log names. Default: spark")
    String by = "spark";

    @Option(
            names = {"--help", "-h"},
            usageHelp = true,
            description = "Prints this")
    boolean help;

    /** Refuses without repeating a value that it does not understand, which could be a password. */
    static Arguments parse(String... words) {
        Arguments arguments = new Arguments();
        try {
            new CommandLine(arguments)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .setOptionsCaseInsensitive(true)
                    .setExpandAtFiles(false)
                    .registerConverter(Integer.TYPE, Arguments::number)
                    .parseArgs(words);
        } catch (CommandLine.UnmatchedArgumentException e) {
            String first = e.getUnmatched().get(0);
            throw new InvalidRequestException(
                    first.startsWith("-")
                            ? "There is no option %s. Stores and their secrets go in the --config file; see --help."
                                    .formatted(first.split("=")[0])
                            : "There are more words than an action and a table. Quote a value that has spaces; see --help.");
        } catch (CommandLine.ParameterException e) {
            throw new InvalidRequestException(e.getMessage() + ". See --help.");
        }
        return arguments;
    }

    static String usage() {
        return new CommandLine(new Arguments()).getUsageMessage(CommandLine.Help.Ansi.OFF);
    }

    /** Takes the zone of dates that state none. */
    Scope scope(ZoneId zone) {
        List<String> named = split(accounts == null ? List.of() : accounts);
        if (accountsFile != null) {
            named.addAll(Scope.split(read(accountsFile)));
        }
        // A list that was given but is empty must not come to mean every account.
        int unstated = accounts == null && accountsFile == null ? 100 : 0;
        return new Scope(
                percent == null ? unstated : number(percent.replace("%", "")),
                named,
                split(except),
                from == null ? null : Route.parseCutover(from, zone),
                until == null ? null : Route.parseCutover(until, zone));
    }

    SyncOptions options() {
        SyncOptions options = SyncOptions.DEFAULT
                .withRowsPerSecond(rowsPerSecond)
                .withParallelism(parallelism)
                .withSplits(splits)
                .withExamples(examples);
        // Each unit takes at least a row a second.
        return rowsPerSecond == 0 ? options : options.withParallelism(Math.min(parallelism, rowsPerSecond));
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new InvalidRequestException(
                    "%s cannot be read as UTF-8 text (%s). In cluster mode, send it with --files."
                            .formatted(file.toAbsolutePath(), e.getClass().getSimpleName()),
                    e);
        }
    }

    private static List<String> split(List<String> lists) {
        return new ArrayList<>(Scope.split(String.join(", ", lists)));
    }

    private static int number(String typed) {
        try {
            return Integer.parseInt(typed.strip().replaceAll("(?<=\\d)[,_ ](?=\\d{3}(?!\\d))", ""));
        } catch (NumberFormatException e) {
            throw new InvalidRequestException("'%s' is not a whole number, such as 50000.".formatted(typed), e);
        }
    }
}
