package io.dateline.spring.internal.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonEditTest {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
            .build();

    /** The older class does not know {@code x}. No result means that the edit is refused. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {a:1,x:9}               | {a:1}          | {a:2}               | {a:2,x:9}
            {a:1,b:1,x:9}           | {a:1,b:1}      | {a:1,c:1}           | {a:1,c:1,x:9}
            {a:1,x:9}               | {a:1,b:null}   | {a:2,b:null}        | {a:2,x:9}
            {o:{a:1,x:9}}           | {o:{a:1}}      | {o:{a:2}}           | {o:{a:2,x:9}}
            {o:{a:1,x:9}}           | {o:{a:1}}      | {o:null}            | {o:null}
            [1,2]                   | [2,1]          | [3,1]               | [3,1]
            [{a:1},{a:2}]           | [{a:1},{a:2}]  | [{a:3}]             | [{a:3}]
            [{a:1,x:8},{a:2,x:9}]   | [{a:1},{a:2}]  | [{a:2}]             | [{a:2,x:9}]
            [{a:1,x:8},{a:2,x:9}]   | [{a:1},{a:2}]  | [{a:2},{a:3},{a:1}] | [{a:2,x:9},{a:3},{a:1,x:8}]
            [{a:1,x:8},{a:2,x:9}]   | [{a:1},{a:2}]  | [{a:1},{a:3}]       |
            [{a:1,x:8},{a:2,x:9}]   | [{a:2},{a:1}]  | [{a:2}]             |
            [{a:1,x:8},{a:1,x:9}]   | [{a:1},{a:1}]  | [{a:1}]             |
            [{a:1,x:8},{a:1,x:9}]   | [{a:1}]        | [{a:1},{a:2}]       |
            {l:[[{a:1,x:9}]]}       | {l:[[{a:1}]]}  | {l:[[{a:2}]]}       |
            """)
    void anEditKeepsWhatWasNotSeen(String stored, String seen, String edited, String result)
            throws JsonProcessingException {
        assertThat(JsonEdit.apply(JSON.readTree(stored), JSON.readTree(seen), JSON.readTree(edited)))
                .isEqualTo(Optional.ofNullable(result == null ? null : JSON.readTree(result)));
    }
}
