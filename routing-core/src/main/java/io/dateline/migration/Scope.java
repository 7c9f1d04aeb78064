package io.dateline.migration;

import io.dateline.InvalidRequestException;
import io.dateline.Route;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of a table's rows: a set of accounts, and a half-open range of row time.
 *
 * @param percent the accounts of this many of the 100 cohorts, so a larger share includes every smaller one
 * @param accounts further accounts, as typed
 * @param except accounts to leave out, as typed
 * @param from null for the rows that are past LEGACY already, or all rows in a table with no time
 * @param to null for no end
 */
public record Scope(
        int percent,
        List<String> accounts,
        List<String> except,
        @Nullable Instant from,
        @Nullable Instant to) implements Serializable {

    /** The most accounts that one table can route apart from their cohorts. */
    public static final int MAX_ACCOUNTS = 1_000_000;

    public Scope {
        if (percent < 0 || percent > 100) {
            throw new InvalidRequestException("A percentage is from 1 to 100, not " + percent + ".");
        }
        if (percent == 0 && accounts.isEmpty()) {
            throw new InvalidRequestException("The scope is empty. Name accounts, or a percentage from 1 to 100.");
        }
        if (accounts.size() + except.size() > MAX_ACCOUNTS) {
            throw new InvalidRequestException(
                    "A scope lists at most %d accounts. Use a percentage.".formatted(MAX_ACCOUNTS));
        }
        if (from != null && to != null && !from.isBefore(to)) {
            throw new InvalidRequestException(
                    "The scope begins at %s, which is not before its end, %s.".formatted(from, to));
        }
        accounts = List.copyOf(accounts);
        except = List.copyOf(except);
    }

    public static Scope all() {
        return percent(100);
    }

    public static Scope percent(int percent) {
        return new Scope(percent, List.of(), List.of(), null, null);
    }

    /** These accounts, each taken whole. They match by value: 042 is 42. */
    public static Scope accounts(Collection<String> accounts) {
        return new Scope(0, List.copyOf(accounts), List.of(), null, null);
    }

    /** The accounts in a {@linkplain #split pasted list}. */
    public static Scope accounts(String pasted) {
        return accounts(split(pasted));
    }

    /**
     * Splits a list at commas, semicolons, tabs and line ends, and drops duplicates. Spaces separate accounts that have digits.
     * An account that holds a separator goes in quotes.
     *
     * @throws InvalidRequestException if the list could mean two things, as {@code Acme Ltd} and {@code 1,234} can
     */
    public static List<String> split(String pasted) {
        return AccountList.split(pasted);
    }

    public Scope except(Collection<String> accountsLeftOut) {
        return new Scope(percent, accounts, List.copyOf(accountsLeftOut), from, to);
    }

    /** The rows from a cutover on, which may be {@link Route#BEGINNING}. */
    public Scope from(Instant cutover) {
        return new Scope(percent, accounts, except, cutover, to);
    }

    public Scope until(Instant end) {
        return new Scope(percent, accounts, except, from, end);
    }

    /** Describes the scope in a line, however many accounts it lists. */
    @Override
    public String toString() {
        return describe(10);
    }

    /** Describes the scope as the audit log does, with up to 1,000 accounts of each list. */
    public String inFull() {
        return describe(1000);
    }

    private String describe(int most) {
        List<String> parts = new ArrayList<>();
        if (percent > 0) {
            parts.add(percent == 100 ? "all accounts" : percent + "% of accounts");
        }
        if (!accounts.isEmpty()) {
            parts.add(list(accounts, most));
        }
        return String.join(" and ", parts)
                + (except.isEmpty() ? "" : " except " + list(except, most))
                + (from == null ? "" : " from " + (from.equals(Route.BEGINNING) ? "the beginning" : from))
                + (to == null ? "" : " until " + to);
    }

    private static String list(List<String> accounts, int most) {
        int shown = Math.min(accounts.size(), most);
        return (accounts.size() == 1 ? "account " : "accounts ")
                + String.join(", ", accounts.subList(0, shown))
                + (accounts.size() > shown ? " and " + (accounts.size() - shown) + " more" : "");
    }
}
