package io.dateline.internal.engine;

import com.datastax.oss.driver.api.core.cql.Row;
import io.dateline.ConfigurationException;
import io.dateline.TableSpec;
import io.dateline.internal.control.record.Definition;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the account function that a definition names, in the context class loader. */
final class StoredAccounts {
    private StoredAccounts() {}

    /** Gives the refusal for work that needs the function, if it cannot be had. Other work never calls it. */
    static @Nullable Supplier<ConfigurationException> addTo(TableSpec.Builder spec, Definition definition) {
        if (definition.accountFunction() == null) {
            return null;
        }
        String className = definition.accountFunction().className();
        String remedy =
                "Make it a public class with a public no-argument constructor and no instance fields, and restart the application";
        if (className != null) {
            try {
                spec.account(instantiate(className));
                return null;
            } catch (ReflectiveOperationException | LinkageError | ClassCastException e) {
                remedy = "Put %s on the job's class path (%s)".formatted(className, e);
            }
        }
        String reason = "this job treats accounts differently, and the application's account function is not here. "
                + remedy + ", or run the job inside the application.";
        Supplier<ConfigurationException> refusal = () -> new ConfigurationException(definition.table(), reason);
        spec.account(key -> {
            throw refusal.get();
        });
        return refusal;
    }

    @SuppressWarnings("unchecked") // the application passed an instance of this class as such a function
    private static Function<Row, String> instantiate(String className) throws ReflectiveOperationException {
        return Class.forName(className, false, Thread.currentThread().getContextClassLoader())
                .asSubclass(Function.class)
                .getConstructor()
                .newInstance();
    }
}
