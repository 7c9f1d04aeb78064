package io.dateline.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dateline.Condition;
import io.dateline.testkit.CassandraExtension;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataRetrievalFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.Query;
import org.springframework.data.convert.PropertyValueConverter;
import org.springframework.data.convert.ValueConversionContext;
import org.springframework.data.convert.ValueConverter;

/** No argument and no stored value is in an error, or anywhere in what a log would print of it. */
class LeaksTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final String SECRET = "hunter2";

    public enum Grade {
        LOW
    }

    public record Note(Grade grade, Map<String, Part> parts) {}

    public record Part(String text) {
        public int getNumber() {
            return Integer.parseInt(text);
        }
    }

    static class Strict implements PropertyValueConverter<String, String, ValueConversionContext<?>> {
        @Override
        public String read(String value, ValueConversionContext<?> context) {
            throw new IllegalArgumentException(value, new IllegalStateException(value));
        }

        @Override
        public String write(String value, ValueConversionContext<?> context) {
            return read(value, context);
        }
    }

    @Table("patient")
    public record Patient(
            @Id int id,
            String name,
            Integer age,
            Grade grade,
            Set<Grade> grades,
            @ValueConverter(Strict.class) String card,
            @CompressedJson Note note) {}

    public record Picky(String name) {
        public Picky {
            throw new IllegalArgumentException(name);
        }
    }

    public record Numbered(Integer name) {}

    interface NumberedView {
        Integer getName();
    }

    @DateRouted
    interface Patients extends RoutedRepository<Patient, Integer> {
        <T> T readById(int id, Class<T> type);

        Stream<Patient> streamById(int id);

        CompletableFuture<List<Patient>> queryById(int id);

        @Query("SELECT * FROM patient WHERE id = 1 AND age = ?0")
        List<Patient> aged(String age);

        @Query("SELECT * FROM patient LIMIT ?0")
        List<Patient> some(String limit);

        @Query("SELECT * FROM patient WHERE id = :#{T(Integer).parseInt([0])}")
        List<Patient> parsed(String id);

        @Query("SELECT name FROM patient WHERE id = ?0")
        Integer nameAsNumber(int id);
    }

    private static ConfigurableApplicationContext context;
    private static Patients patients;

    @BeforeAll
    static void start() {
        cassandra
                .legacy()
                .session()
                .execute("CREATE TABLE patient (id int PRIMARY KEY, name text, age int,"
                        + " grade text, grades set<text>, card text, note text)");
        context = new TestApplication(Patients.class).legacy(cassandra.legacy()).start();
        patients = context.getBean(Patients.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @Test
    void anArgumentThatCannotBeConverted() {
        assertBadArgument(() -> patients.aged(SECRET), "Patient.age");
        assertBadArgument(() -> patients.countWhere(Condition.eq("age", SECRET)), "Patient.age");

        assertBadArgument(() -> patients.some(SECRET), "LIMIT");
        assertBadArgument(() -> patients.parsed(SECRET), "expression");
    }

    @Test
    void aPropertyThatCannotBeWritten() {
        assertBadArgument(() -> patients.save(new Patient(1, null, null, null, null, SECRET, null)), "Patient.card");
        Note note = new Note(null, Map.of(SECRET, new Part(SECRET)));
        assertBadArgument(() -> patients.save(new Patient(1, null, null, null, null, null, note)), "Patient.note");
    }

    @Test
    void aStoredValueThatItsPropertyCannotTake() {
        Map.of(
                        "grade", "'hunter2'",
                        "grades", "{'hunter2'}",
                        "card", "'hunter2'",
                        "note", "'{\"grade\": \"hunter2\"}'")
                .forEach((column, literal) -> {
                    int id = column.hashCode();
                    store(id, column, literal);
                    String where = "column " + column + " of row (id=" + id + ")";
                    assertUnreadable(() -> patients.findById(id), where);
                    assertUnreadable(() -> patients.streamById(id).toList(), where);
                    assertUnreadable(
                            () -> {
                                throw catchThrowable(patients.queryById(id)::join)
                                        .getCause();
                            },
                            where);
                });
    }

    @Test
    void aStoredValueThatAProjectionCannotTake() {
        store(2, "name", "'hunter2'");

        assertUnreadable(() -> patients.readById(2, Picky.class), "Picky");
        assertUnreadable(() -> patients.readById(2, Numbered.class), "Numbered");
        assertUnreadable(() -> patients.readById(2, NumberedView.class).getName(), "NumberedView");
        assertUnreadable(() -> patients.nameAsNumber(2), "Integer");
    }

    private static void store(int id, String column, String literal) {
        cassandra
                .legacy()
                .session()
                .execute("INSERT INTO patient (id, %s) VALUES (%d, %s)".formatted(column, id, literal));
    }

    private static void assertBadArgument(ThrowingCallable call, String where) {
        assertHides(call, InvalidDataAccessApiUsageException.class, where);
    }

    private static void assertUnreadable(ThrowingCallable call, String where) {
        assertHides(call, DataRetrievalFailureException.class, where);
    }

    private static void assertHides(ThrowingCallable call, Class<?> type, String where) {
        Throwable error = catchThrowable(call);
        assertThat(error).isInstanceOf(type).hasMessageContaining(where);
        StringWriter logged = new StringWriter();
        error.printStackTrace(new PrintWriter(logged));
        assertThat(logged.toString()).doesNotContain(SECRET);
    }
}
