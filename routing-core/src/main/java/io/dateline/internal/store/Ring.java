package io.dateline.internal.store;

import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.metadata.TokenMap;
import com.datastax.oss.driver.api.core.metadata.token.Token;
import com.datastax.oss.driver.api.core.metadata.token.TokenRange;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.datastax.oss.driver.internal.core.metadata.token.Murmur3Token;
import com.datastax.oss.driver.internal.core.metadata.token.RandomToken;
import io.dateline.internal.model.CqlValues;
import io.dateline.internal.model.PhysicalPartitionKey;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A cluster's topology, as the driver knows it now. */
record Ring(CqlSession session, CqlIdentifier keyspace, Capabilities capabilities, Guardrails guardrails)
        implements Topology {

    @Override
    public int nodes() {
        return session.getMetadata().getNodes().size();
    }

    @Override
    public Object replicasOf(PhysicalPartitionKey physicalPartition) {
        TokenMap tokens = session.getMetadata().getTokenMap().orElse(null);
        if (tokens == null || nodes() == 1) {
            return Set.of();
        }
        return tokens.getReplicas(keyspace, tokens.newToken(physicalPartition.toArray()));
    }

    @Override
    public List<TokenSpan> tokenSpans(int atLeast) {
        Set<TokenRange> ranges = session.getMetadata()
                .getTokenMap()
                .map(TokenMap::getTokenRanges)
                .orElse(Set.of());
        NavigableSet<Token> cuts = new TreeSet<>();
        for (TokenRange range : ranges) {
            // The range of a ring with one token ends at the minimum, and must be split too.
            if (range.getEnd() instanceof Murmur3Token || range.getEnd() instanceof RandomToken) {
                range.splitEvenly(atLeast / ranges.size() + 1).forEach(part -> cuts.add(part.getEnd()));
            }
        }
        List<TokenSpan> spans = new ArrayList<>();
        ByteBuffer previous = null;
        for (Token cut : cuts) {
            ByteBuffer end = serialize(cut);
            if (end != null) {
                spans.add(new TokenSpan(previous, end));
                previous = end;
            }
        }
        spans.add(new TokenSpan(previous, null));
        return spans;
    }

    @Override
    public int pageSize() {
        int configured =
                session.getContext().getConfig().getDefaultProfile().getInt(DefaultDriverOption.REQUEST_PAGE_SIZE);
        return Math.min(configured > 0 ? configured : 5000, guardrails.limits().pageRows());
    }

    /** Keyspaces takes no IN in a slice query. */
    @Override
    public int partitionsPerStatement(boolean bounded) {
        return bounded && capabilities.isKeyspaces() ? 1 : guardrails.limits().partitions();
    }

    @Override
    public int keysPerStatement(boolean multiCell) {
        return multiCell && !Versions.of(session).takeInBesideCollections()
                ? 1
                : guardrails.limits().product();
    }

    /** Null for the tokens of other partitioners, and for the ring's minimum, which CQL reads as "no bound". */
    private static @Nullable ByteBuffer serialize(Token token) {
        if (token instanceof Murmur3Token murmur && murmur.getValue() != Long.MIN_VALUE) {
            return CqlValues.bigint(murmur.getValue());
        }
        return token instanceof RandomToken random && random.getValue().signum() >= 0
                ? CqlValues.encode(TypeCodecs.VARINT, random.getValue())
                : null;
    }
}
