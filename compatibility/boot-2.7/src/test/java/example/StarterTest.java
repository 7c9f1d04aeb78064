package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dateline.ConfigurationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The only test here that has the starter on its class path. */
@ExtendWith(OutputCaptureExtension.class)
class StarterTest {

    @Test
    void saysWhatToUseInstead(CapturedOutput output) {
        assertThatThrownBy(() -> SpringApplication.run(Application.class)).isInstanceOf(ConfigurationException.class);

        assertThat(output.getAll())
                .contains("APPLICATION FAILED TO START", "Spring Boot 3.3 to 4.2", "has 2.7.", "routing-core")
                .doesNotContain("NoClassDefFoundError");
    }
}
