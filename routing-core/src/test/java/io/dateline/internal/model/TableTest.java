package io.dateline.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import io.dateline.ConfigurationException;
import io.dateline.Layout;
import io.dateline.Phase;
import io.dateline.Route;
import io.dateline.Schema;
import io.dateline.Split;
import io.dateline.TableSpec;
import io.dateline.internal.route.Routes;
import java.time.Instant;
import java.time.Period;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class TableTest {
    private static final List<Schema.Column> COLUMNS = List.of(
            new Schema.Column("account", DataTypes.BIGINT, Schema.Kind.PARTITION_KEY),
            new Schema.Column("device", DataTypes.UUID, Schema.Kind.PARTITION_KEY),
            new Schema.Column("at", DataTypes.TIMESTAMP, Schema.Kind.CLUSTERING_ASC),
            new Schema.Column("seq", DataTypes.BIGINT, Schema.Kind.CLUSTERING_ASC),
            new Schema.Column("seen", DataTypes.TIMESTAMP, Schema.Kind.REGULAR));

    @Test
    void settingsThatDoNotFitAreRefusedWithTheReason() {
        assertRefused(spec -> spec.time("nope"), "'nope' is not one of its columns");
        assertRefused(spec -> spec.time("seen"), "outside the primary key");
        assertRefused(spec -> spec.time("seq"), "bigint with time-unit set");
        assertRefused(spec -> spec.time("at").timeUnit(TimeUnit.SECONDS), "applies only to a bigint");
        assertRefused(spec -> spec.account("seq"), "outside the partition key");
        assertRefused(spec -> spec.compressed("seen"), "Only a text column");
        assertRefused(spec -> spec.target(Layout.of(Split.MONTH)), "has no time");
        assertRefused(spec -> spec.time("at").target(Layout.PLAIN.withSlot(Layout.Slot.DAY)), "a slot needs a split");
        assertRefused(spec -> spec.retention(Period.ofDays(1)), "not split");
        assertRefused(
                spec -> spec.time("at"), "is static", new Schema.Column("owner", DataTypes.TEXT, Schema.Kind.STATIC));
    }

    @Test
    void routesThatDoNotFitAreRefusedWithTheReason() {
        Route target = Route.of(Phase.TARGET);
        assertRefused(spec -> spec.time("at").route(target), "needs a cutover");
        assertRefused(spec -> spec.route(Route.of(Phase.TARGET, Instant.EPOCH)), "has no time");

        assertRefused(spec -> spec.route(target).route("42", target), "has no account");
        assertRefused(
                spec -> spec.account("account").route(target).route("acme", target), "accounts are of type bigint");
        assertRefused(
                spec -> spec.account("account")
                        .route(target)
                        .route("42", target)
                        .route("042", Route.of(Phase.LEGACY)),
                "listed twice");
    }

    @Test
    void accountsMatchByValue() {
        UUID device = UUID.fromString("6ba7b810-9dad-41d1-80b4-00c04fd430c8");
        Table byNumber = table(TableSpec.builder("t").account("ACCOUNT"));
        Table byUuid = table(TableSpec.builder("t").account("device"));
        Table byFunction = table(TableSpec.builder("t").account(key -> "tenant-" + key.getLong("account") / 10));
        PartitionKey key = new PartitionKey(List.of(byNumber.encode(0, 42), byNumber.encode(1, device)));

        assertThat(byNumber.accounts().of(key))
                .isEqualTo(byNumber.accounts().parse(" +042 "))
                .isEqualTo("42");
        assertThat(byUuid.accounts().of(key))
                .isEqualTo(byUuid.accounts().parse("6BA7B810-9DAD-41D1-80B4-00C04FD430C8"))
                .isEqualTo(device.toString());
        assertThat(byFunction.accounts().of(key)).isEqualTo("tenant-4");
    }

    private static Table table(TableSpec.Builder spec, Schema.Column... more) {
        return new Table(spec.build(), new Schema(Lists.concat(COLUMNS, List.of(more)), 0), CodecRegistry.DEFAULT);
    }

    private static void assertRefused(UnaryOperator<TableSpec.Builder> settings, String reason, Schema.Column... more) {
        assertThatThrownBy(() -> {
                    Table table = table(settings.apply(TableSpec.builder("t")), more);
                    Routes.fixed(table, table.spec().fixedRoutes());
                })
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("Table t:", reason);
    }
}
