package io.dateline.spring.internal.repository;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import io.dateline.InvalidRequestException;
import io.dateline.Mutation;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A declared update or delete that does not report which rows it touched. */
final class WriteMethod extends DeclaredMethod {
    private final Function<Object[], Mutation> mutation;

    WriteMethod(EntityTable table, Signature signature, Function<Object[], Mutation> mutation) {
        super(table, signature);
        this.mutation = mutation;
        if (!suits(signature)) {
            throw new InvalidRequestException("An UPDATE or DELETE returns void or boolean.");
        }
    }

    static boolean suits(Signature signature) {
        return Set.of(void.class, Void.class, boolean.class, Boolean.class).contains(signature.result());
    }

    @Override
    @Nullable
    Object run(Object[] arguments, CallOptions options) {
        List<Mutation> mutations = List.of(mutation.apply(arguments));
        ConsistencyLevel consistency = options.consistency();
        // True is CQL's "was applied", which an unconditional write always is.
        if (signature.isAsync()) {
            return later(table.writer().writeAsync(mutations, consistency), done -> true);
        }
        table.writer().write(mutations, consistency);
        return signature.isVoid() ? null : true;
    }
}
