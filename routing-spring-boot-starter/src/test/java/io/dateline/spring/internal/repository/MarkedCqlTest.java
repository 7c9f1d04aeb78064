package io.dateline.spring.internal.repository;

import static org.assertj.core.api.Assertions.assertThat;

import io.dateline.spring.internal.repository.MarkedCql.Evaluated;
import io.dateline.spring.internal.repository.MarkedCql.Named;
import io.dateline.spring.internal.repository.MarkedCql.Positional;
import org.junit.jupiter.api.Test;

class MarkedCqlTest {
    @Test
    void eachPlaceholderBecomesAMarker() {
        MarkedCql cql = MarkedCql.of("a = ?12 AND b IN (?, :name, ?) AND c = :#{{1, 2}[0]} LIMIT ?${rows:5}");

        assertThat(cql.text()).isEqualTo("a = ? AND b IN (?, ?, ?) AND c = ? LIMIT ?");
        assertThat(cql.placeholders())
                .containsExactly(
                        new Positional(12, false),
                        new Positional(0, true),
                        new Named("name"),
                        new Positional(1, true),
                        new Evaluated("#{{1, 2}[0]}"),
                        new Evaluated("${rows:5}"));
    }

    @Test
    void constantsNamesAndCommentsHoldNone() {
        String text = "\"a?0\" = 'it''s :x' AND b = $$?1$$ AND c = {1:2} /* :y */ -- ?2";

        assertThat(MarkedCql.of(text).text()).isEqualTo(text);
        assertThat(MarkedCql.of(text).placeholders()).isEmpty();
    }
}
