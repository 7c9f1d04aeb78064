package io.dateline.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.dateline.Dateline;
import io.dateline.Observer;
import io.dateline.testkit.CassandraExtension;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataRetrievalFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import org.springframework.data.cassandra.core.CassandraTemplate;
import org.springframework.data.cassandra.core.mapping.Table;
import org.springframework.data.cassandra.repository.CassandraRepository;
import org.springframework.data.cassandra.repository.Query;

/** Three releases of one class share a table, as they would during rolling deploys. */
class DocumentVersionsTest {
    @RegisterExtension
    static final CassandraExtension cassandra = new CassandraExtension();

    private static final BigDecimal BALANCE = new BigDecimal("12345678901234567890.10");
    private static final List<Address> ADDRESSES =
            List.of(new Address("London", "SW1Y"), new Address("Ockham", "GU23"));
    private static final Profile ADA = new Profile("Ada", "Lovelace", BALANCE, ADDRESSES, "gold");
    private static final City LONDON = new City("London");
    private static final City OCKHAM = new City("Ockham");

    /** The account whose rows are in the target. */
    private static final String MOVED = "moved";

    public record City(String city) {}

    public record First(String name, BigDecimal balance, List<City> addresses) {}

    public record Address(String city, String zip) {}

    @DocumentVersion(value = 2, readableFrom = 1, editableFrom = 1)
    public record Second(String name, BigDecimal balance, List<Address> addresses, String tier) {
        @Upgrade(to = 2)
        static void addTier(ObjectNode json) {
            json.put("tier", "free");
        }
    }

    // region profile
    @Table("customer")
    public record Customer(@Id String id, @CompressedJson Profile profile) {}

    @DocumentVersion(value = 3, readableFrom = 3)
    public record Profile(
            String givenName, String familyName, BigDecimal balance, List<Address> addresses, String tier) {

        @Upgrade(to = 2)
        static void addTier(ObjectNode json) {
            json.put("tier", "free");
        }

        @Upgrade(to = 3)
        static void splitName(ObjectNode json) {
            String[] names = json.remove("name").asText().split(" ", 2);
            json.put("givenName", names[0]).put("familyName", names.length > 1 ? names[1] : "");
        }
    }
    // endregion

    @Table("customer")
    public record FirstCustomer(
            @Id String id, @CompressedJson First profile) {}

    @Table("customer")
    public record SecondCustomer(
            @Id String id, @CompressedJson Second profile) {}

    /** Takes whatever properties it is given, which must not include the label. */
    @DocumentVersion(value = 2, readableFrom = 1)
    public static class Open {
        @JsonAnyGetter
        @JsonAnySetter
        final Map<String, Object> rest = new LinkedHashMap<>();

        @Upgrade(to = 2)
        static void nothing(ObjectNode json) {}
    }

    @Table("customer")
    public record OpenCustomer(
            @Id String id, @CompressedJson Open profile) {}

    @DateRouted(account = "id")
    interface Customers extends CassandraRepository<Customer, String> {}

    @DateRouted(account = "id")
    interface Firsts extends RoutedRepository<FirstCustomer, String> {
        @Query("UPDATE customer SET profile = ?1 WHERE id IN ?0")
        void replace(List<String> ids, First profile);
    }

    @DateRouted(account = "id")
    interface Seconds extends CassandraRepository<SecondCustomer, String> {}

    @DateRouted(account = "id")
    interface Opens extends CassandraRepository<OpenCustomer, String> {}

    private static final AtomicInteger READS = new AtomicInteger();

    static class CountingReads implements DatelineCustomizer {
        @Override
        public void customize(Dateline.Builder builder) {
            builder.observer(new Observer() {
                @Override
                public void finished(Request request, long nanos) {
                    if (request.operation() == Operation.READ) {
                        READS.incrementAndGet();
                    }
                }
            });
        }
    }

    private static ConfigurableApplicationContext context;
    private static Customers customers;
    private static Firsts firsts;
    private static Seconds seconds;

    @BeforeAll
    static void start() {
        cassandra.legacy().session().execute("CREATE TABLE customer (id text PRIMARY KEY, profile text)");
        context = new TestApplication(
                        Customers.class, Firsts.class, Seconds.class, Opens.class, Unreads.class, NeverVersioneds.class)
                .with(CountingReads.class)
                .legacy(cassandra.legacy())
                .with(
                        "dateline.tables.customer.route.phase=LEGACY",
                        "dateline.tables.customer.accounts.moved.phase=TARGET")
                .start();
        customers = context.getBean(Customers.class);
        firsts = context.getBean(Firsts.class);
        seconds = context.getBean(Seconds.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @Test
    void eachVersionWritesItsFixture() {
        firsts.save(new FirstCustomer("w1", new First("Ada Lovelace", BALANCE, List.of(LONDON, OCKHAM))));
        seconds.save(new SecondCustomer("w2", new Second("Ada Lovelace", BALANCE, ADDRESSES, "gold")));
        customers.save(new Customer("w3", ADA));

        assertThat(stored("w1")).isEqualTo(fixture("unversioned.json"));
        assertThat(stored("w2")).isEqualTo(fixture("version-2.json"));
        assertThat(stored("w3")).isEqualTo(fixture("version-3.json"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "version-2.json",
                "version-3.json",
                "version-3-reformatted.json",
                "version-4.json",
                "version-3.json.zst"
            })
    void everyStoredFormIsRead(String name) {
        cassandra.legacy().session().execute("INSERT INTO customer_v2 (id, profile) VALUES (?, ?)", MOVED, bytes(name));
        assertThat(customers.findById(MOVED)).contains(new Customer(MOVED, ADA));
        if (name.endsWith(".json")) {
            store("form", fixture(name));
            assertThat(customers.findById("form")).contains(new Customer("form", ADA));
        }
    }

    @Test
    void aDocumentWithNoVersionTakesEveryUpgradeAndIsStoredAnewOnlyWhenSaved() {
        store("old", fixture("unversioned.json"));
        Customer read = customers.findById("old").orElseThrow();
        List<Address> noZips = List.of(new Address("London", null), new Address("Ockham", null));
        assertThat(read.profile()).isEqualTo(new Profile("Ada", "Lovelace", BALANCE, noZips, "free"));
        assertThat(stored("old")).isEqualTo(fixture("unversioned.json"));

        customers.save(read);
        assertThat(stored("old")).startsWith("{\"@dateline\":{\"version\":3,");
        assertThat(customers.findById("old")).contains(read);
    }

    @Test
    void aTemplateReadsAndUpgradesButCannotOverwriteADocument() {
        CassandraTemplate template = context.getBean(CassandraTemplate.class);
        store("template", fixture("version-2.json"));
        assertThat(template.selectOneById("template", Customer.class)).isEqualTo(new Customer("template", ADA));

        FirstCustomer older = new FirstCustomer("template", new First("Ada", BALANCE, List.of()));
        for (Runnable write : List.<Runnable>of(
                () -> template.insert(older),
                () -> template.update(older),
                () -> template.batchOps().insert(older).execute())) {
            assertThatThrownBy(write::run)
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContainingAll("FirstCustomer.profile", "@DateRouted repository", "versioned = false");
        }
        assertThat(stored("template")).isEqualTo(fixture("version-2.json"));

        store("template", "secret");
        assertThatThrownBy(() -> template.selectOneById("template", Customer.class))
                .isInstanceOf(DataRetrievalFailureException.class)
                .hasMessageContaining("Customer.profile")
                .hasMessageNotContaining("secret");
        template.delete(older);
        assertThat(customers.existsById("template")).isFalse();
    }

    @Test
    void anOlderClassKeepsWhatItDoesNotKnow() {
        String original = fixture("version-2.json");
        store("edit", original);
        First read = firsts.findById("edit").orElseThrow().profile();
        assertThat(read).isEqualTo(new First("Ada Lovelace", BALANCE, List.of(LONDON, OCKHAM)));

        firsts.save(new FirstCustomer("edit", read));
        assertThat(stored("edit")).isEqualTo(original);
        firsts.save(new FirstCustomer("copy", read));
        assertThat(stored("copy")).isEqualTo(original);

        firsts.save(new FirstCustomer("edit", new First("Ada King", BALANCE, read.addresses())));
        assertThat(stored("edit")).isEqualTo(original.replace("Lovelace", "King"));
        firsts.replace(List.of("edit"), new First("Ada Byron", BALANCE, read.addresses()));
        assertThat(stored("edit")).isEqualTo(original.replace("Lovelace", "Byron"));

        First moved = new First("Ada Byron", BALANCE, List.of(new City("Bath"), OCKHAM, LONDON));
        firsts.saveAllAsync(List.of(new FirstCustomer("edit", moved), new FirstCustomer("new", moved)))
                .join();
        assertThat(seconds.findById("edit").orElseThrow().profile().addresses())
                .containsExactly(new Address("Bath", null), ADDRESSES.get(1), ADDRESSES.get(0));
        assertThat(stored("new")).doesNotContain("@dateline");
    }

    @Test
    void aChangeThatCannotBeCarriedOverIsRefused() {
        store("array", fixture("version-2.json"));
        First read = firsts.findById("array").orElseThrow().profile();
        First changed = new First(read.name(), BALANCE, List.of(new City("Londres"), OCKHAM));

        assertThatThrownBy(() -> firsts.save(new FirstCustomer("array", changed)))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContainingAll("id=array", "array whose elements");
        assertThatThrownBy(() -> firsts.replace(List.of("array", "other"), new First("Ada", BALANCE, read.addresses())))
                .hasMessageContaining("one row at a time");
        assertThat(stored("array")).isEqualTo(fixture("version-2.json"));
    }

    @Test
    void byDefaultAnOlderClassMaySaveANewerDocumentOnlyUnchanged() {
        store("newer", fixture("version-4.json"));
        assertThat(customers.findById("newer")).contains(new Customer("newer", ADA));
        customers.save(new Customer("newer", ADA));
        Customer renamed = new Customer("newer", new Profile("Ada", "King", BALANCE, ADDRESSES, "gold"));

        assertThatThrownBy(() -> customers.saveAll(List.of(new Customer("beside", ADA), renamed)))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContainingAll("Table customer", "id=newer", "version 4", "Profile is version 3");
        assertThat(stored("newer")).isEqualTo(fixture("version-4.json"));
        assertThat(customers.existsById("beside")).isFalse();

        customers.save(new Customer("newer", null));
        assertThat(stored("newer")).isNull();
    }

    @Test
    void aDocumentThatIsTooNewIsNeitherReadNorReplaced() {
        store("ahead", fixture("version-3.json"));

        assertThatThrownBy(() -> seconds.findById("ahead"))
                .isInstanceOf(DataRetrievalFailureException.class)
                .hasMessageContainingAll("Table customer", "id=ahead", "document is version 3", "Second is version 2");
        assertThatThrownBy(() -> firsts.findById("ahead")).hasMessageContaining("First is version 1");
        assertThatThrownBy(() -> seconds.save(new SecondCustomer("ahead", new Second("", BALANCE, List.of(), ""))))
                .hasMessageContaining("may not replace it");
        assertThat(stored("ahead")).isEqualTo(fixture("version-3.json"));
    }

    /** No test reads through this class, as an instance that has just started has read nothing. */
    public record Unread(String name, BigDecimal balance) {}

    @Table("customer")
    public record UnreadCustomer(
            @Id String id, @CompressedJson Unread profile) {}

    @DateRouted(account = "id")
    interface Unreads extends RoutedRepository<UnreadCustomer, String> {
        @Query("UPDATE customer SET profile = ?1 WHERE id = ?0")
        void replace(String id, Unread profile);
    }

    @Table("customer")
    public record NeverVersioned(
            @Id String id,
            @CompressedJson(versioned = false) Unread profile) {}

    @DateRouted(account = "id")
    interface NeverVersioneds extends CassandraRepository<NeverVersioned, String> {}

    @Test
    void anInstanceThatHasReadNoNewerDocumentTreatsItTheSame() {
        Unreads unreads = context.getBean(Unreads.class);
        Unread king = new Unread("Ada King", BALANCE);
        store("unread-3", fixture("version-3.json"));
        store("unread-2", fixture("version-2.json"));
        List<UnreadCustomer> many = IntStream.range(0, 250)
                .mapToObj(i -> new UnreadCustomer("unread-" + i, king))
                .toList();

        assertThatThrownBy(() -> unreads.save(many.get(3))).hasMessageContaining("may not replace it");
        assertThatThrownBy(() -> unreads.replace("unread-3", king)).hasMessageContaining("may not replace it");
        assertThatThrownBy(() -> unreads.saveAllAsync(many).join()).hasMessageContaining("id=unread-3");
        assertThat(stored("unread-3")).isEqualTo(fixture("version-3.json"));
        assertThat(unreads.existsById("unread-249")).isFalse();

        unreads.deleteById("unread-3");
        unreads.saveAll(many);
        assertThat(stored("unread-2")).isEqualTo(fixture("version-2.json").replace("Lovelace", "King"));
        assertThat(stored("unread-249")).contains("King").doesNotContain("@dateline");
    }

    @Test
    void aDeleteDoesNotOvertakeASaveThatIsStillChecking() {
        Unreads unreads = context.getBean(Unreads.class);
        for (int i = 0; i < 10; i++) {
            var saved = unreads.saveAllAsync(List.of(new UnreadCustomer("gone", new Unread("Ada", BALANCE))));
            unreads.deleteById("gone");
            saved.join();
            assertThat(unreads.existsById("gone")).isFalse();
        }
    }

    @Test
    void aDamagedDocumentIsReplacedOnlyAfterItIsCleared() {
        store("damaged", "{\"@dateline\":{\"version\":9");

        assertThatThrownBy(() -> customers.save(new Customer("damaged", ADA)))
                .hasMessageContainingAll("id=damaged", "first set the property to null");
        customers.save(new Customer("damaged", null));
        customers.save(new Customer("damaged", ADA));
        assertThat(stored("damaged")).isEqualTo(fixture("version-3.json"));
    }

    @Test
    void aSaveCostsOneReadForAHundredRowsAndNoneWhereVersionsAreOff() {
        Unread king = new Unread("Ada King", BALANCE);
        READS.set(0);
        context.getBean(NeverVersioneds.class).save(new NeverVersioned("cost", king));
        customers.save(new Customer("cost", null));
        assertThat(READS).hasValue(0);

        context.getBean(Unreads.class)
                .saveAll(IntStream.range(0, 200)
                        .mapToObj(i -> new UnreadCustomer("cost-" + i, king))
                        .toList());
        assertThat(READS).hasValue(2);
    }

    @Test
    void unreadableDocumentsNameTheirVersionsButNotTheirContent() {
        Map.of(
                        "{\"secret\":1}",
                                "upgrade splitName threw java.lang.NullPointerException. The document is version 1",
                        "{\"@dateline\":{\"version\":4,\"readableFrom\":1},\"balance\":\"secret\"}",
                                "document is version 4",
                        "{\"@dateline\":{\"version\":\"secret\"}}", "malformed @dateline label",
                        "{\"secret\"", "of unknown version",
                        "[\"secret\"]", "document is version 1")
                .forEach((text, message) -> {
                    store("bad", text);
                    assertThatThrownBy(() -> customers.findById("bad"))
                            .isInstanceOf(DataRetrievalFailureException.class)
                            .hasMessageContainingAll("Table customer", "id=bad", message, "Profile is version 3")
                            .satisfies(error -> assertThat(Stream.iterate(error, Objects::nonNull, Throwable::getCause))
                                    .noneMatch(cause -> cause.getMessage().contains("secret")));
                });
    }

    @Test
    void theLabelIsNoPartOfTheDocument() {
        Opens opens = context.getBean(Opens.class);
        opens.save(new OpenCustomer("open", new Open()));
        assertThat(opens.findById("open").orElseThrow().profile().rest).isEmpty();

        store("open", "{\"ratio\":0.5,\"note\":\"@dateline\"}");
        for (int i = 0; i < 2; i++) {
            OpenCustomer read = opens.findById("open").orElseThrow();
            assertThat(read.profile().rest).isEqualTo(Map.of("ratio", 0.5, "note", "@dateline"));
            opens.save(read);
        }
    }

    @DocumentVersion(value = 3, readableFrom = 1)
    public record Gap(String name) {
        @Upgrade(to = 3)
        static void last(ObjectNode json) {}
    }

    public record Unraised(String name) {
        @Upgrade(to = 2)
        static void first(ObjectNode json) {}
    }

    @DocumentVersion(value = 2, readableFrom = 1)
    public record NotStatic(String name) {
        @Upgrade(to = 2)
        void first(ObjectNode json) {}
    }

    public record Outer(Map<String, List<Second>> inner) {}

    @Table("customer")
    public record WithGap(@Id String id, @CompressedJson Gap profile) {}

    @Table("customer")
    public record WithUnraised(
            @Id String id, @CompressedJson Unraised profile) {}

    @Table("customer")
    public record WithNotStatic(
            @Id String id, @CompressedJson NotStatic profile) {}

    @Table("customer")
    public record WithOuter(@Id String id, @CompressedJson Outer profile) {}

    @DateRouted
    interface Gaps extends CassandraRepository<WithGap, String> {}

    @DateRouted
    interface Unraiseds extends CassandraRepository<WithUnraised, String> {}

    @DateRouted
    interface NotStatics extends CassandraRepository<WithNotStatic, String> {}

    @DateRouted
    interface Outers extends CassandraRepository<WithOuter, String> {}

    @Test
    void aWrongDeclarationStopsStartUp() {
        Map.of(
                        Gaps.class, "no @Upgrade(to = 2)",
                        Unraiseds.class, "its @DocumentVersion is 1",
                        NotStatics.class, "static void first(",
                        Outers.class, "holds a Second, whose @DocumentVersion would do nothing")
                .forEach((repository, message) -> assertThat(new TestApplication(repository)
                                .legacy(cassandra.legacy())
                                .refusal())
                        .contains(message));
    }

    private static void store(String id, String text) {
        cassandra.legacy().session().execute("INSERT INTO customer (id, profile) VALUES (?, ?)", id, text);
    }

    private static String stored(String id) {
        return cassandra
                .legacy()
                .session()
                .execute("SELECT profile FROM customer WHERE id = ?", id)
                .one()
                .getString(0);
    }

    private static String fixture(String name) {
        return UTF_8.decode(bytes(name)).toString();
    }

    private static ByteBuffer bytes(String name) {
        try (InputStream in = DocumentVersionsTest.class.getResourceAsStream("/documents/" + name)) {
            return ByteBuffer.wrap(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
