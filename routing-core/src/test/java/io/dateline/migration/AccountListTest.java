package io.dateline.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.dateline.InvalidRequestException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AccountListTest {
    static Stream<Arguments> clearLists() {
        return Stream.of(
                arguments("1, 2;2\r\n\n 3\t\"New York\",", List.of("1", "2", "3", "New York")),
                arguments("'acme', 'beta'", List.of("acme", "beta")),
                arguments("'acme' 'O'Brien'", List.of("acme", "O'Brien")),
                arguments("“New York”, „Köln“; ‘L’Aquila’", List.of("New York", "Köln", "L’Aquila")),
                arguments("O'Brien, d'Arcy", List.of("O'Brien", "d'Arcy")),
                arguments("\uFEFF\"Acme, Inc.\"\r\n\"The \"\"Best\"\"\"\r\n", List.of("Acme, Inc.", "The \"Best\"")),
                arguments("acme\u00a0\r\n\u00a0beta,,\r\n;;", List.of("acme", "beta")),
                arguments("7 42 a0-1", List.of("7", "42", "a0-1")),
                arguments("42,43", List.of("42", "43")),
                arguments("100,200,300", List.of("100", "200", "300")),
                arguments("1, 234\n5\t678", List.of("1", "234", "5", "678")),
                arguments(" ,\n", List.of()));
    }

    @ParameterizedTest
    @MethodSource("clearLists")
    void givesTheAccountsThatWereMeant(String pasted, List<String> accounts) {
        assertThat(Scope.split(pasted)).isEqualTo(accounts);
    }

    static Stream<Arguments> unclearLists() {
        return Stream.of(
                arguments("beta\nAcme Ltd\n", "'Acme Ltd' could be one account or 2"),
                arguments("Studio 54", "could be one account or 2"),
                arguments("1,234\n5,678", "Write one as 1234"),
                arguments("123,456,\r\n234,567,\r\n", "Write one as 123456"),
                arguments("12,345,678", "Write one as 12345678"),
                arguments("7; 1\u202f234", "Write one as 1234"),
                arguments("\"acme, beta", "do not enclose one account"),
                arguments("7 'acme'", "do not enclose one account"));
    }

    @ParameterizedTest
    @MethodSource("unclearLists")
    void refusesAListThatCouldMeanTwoThings(String pasted, String message) {
        assertThatThrownBy(() -> Scope.split(pasted))
                .isInstanceOf(InvalidRequestException.class)
                .hasMessageContaining(message);
    }

    @Test
    void readsALongListOnOneLine() {
        String pasted = IntStream.range(0, 100_000)
                .mapToObj(i -> String.valueOf(100 + i % 900))
                .collect(Collectors.joining(","));

        assertThat(Scope.split(pasted)).hasSize(900);
    }
}
