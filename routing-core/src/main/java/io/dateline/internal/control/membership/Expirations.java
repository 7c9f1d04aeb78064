package io.dateline.internal.control.membership;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.dateline.internal.catalog.TargetCatalog;
import io.dateline.internal.store.SharedDocuments;
import io.dateline.internal.store.StoreClient;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/**
 * The silent instances whose leases this one has ended, and how long ago. Each observer makes the marks itself and
 * times them on its own monotonic clock, so no two clocks are compared. Thread-safe.
 */
public final class Expirations {
    private static final Duration KEPT = Duration.ofHours(1);

    private final Membership membership;
    private final Cache<String, Long> marked = Caffeine.newBuilder()
            .expireAfterAccess(KEPT)
            .executor(Runnable::run)
            .build();
    private final Cache<String, Long> markedInTarget = Caffeine.newBuilder()
            .expireAfterAccess(KEPT)
            .executor(Runnable::run)
            .build();

    public Expirations(Membership membership) {
        this.membership = membership;
    }

    /** Whether the target has a mark for an instance, which can then no longer renew its lease there. Blocks. */
    public static boolean isMarkedIn(StoreClient target, String id) {
        return marks(target).read(key(id), target.replicas().any()).isPresent();
    }

    /** Ends an instance's renewals in the store that holds the routes, unless that has been done. Blocks. */
    public void mark(Member silent) {
        if (marked.getIfPresent(silent.id()) == null) {
            membership.expire(silent.id());
            marked.put(silent.id(), System.nanoTime());
        }
    }

    /** Ends its renewals in the target. The mark stays for good, since an idle instance may look for it much later. */
    public void markIn(StoreClient target, Member silent) {
        if (markedInTarget.getIfPresent(silent.id()) == null) {
            marks(target).put(key(silent.id()), Map.of(), target.replicas().all());
            markedInTarget.put(silent.id(), System.nanoTime());
        }
    }

    /** Whether an instance can no longer be reading rows in READ_TARGET, so that a rollback need not wait for it. */
    public boolean hasStoppedTargetReads(Member member) {
        return hasRunOut(marked, member, LeaseTerms::targetReads);
    }

    /** Whether it can no longer be serving at all. Takes whether it may hold rows in TARGET. */
    public boolean hasStopped(Member member, boolean inTarget) {
        return hasRunOut(marked, member, LeaseTerms::requests)
                && (!inTarget || hasRunOut(markedInTarget, member, LeaseTerms::requests));
    }

    private static boolean hasRunOut(Cache<String, Long> marks, Member member, ToLongFunction<LeaseTerms> term) {
        Long at = marks.getIfPresent(member.id());
        LeaseTerms terms = member.registration().terms();
        return at != null
                && terms != null
                && System.nanoTime() - at > TimeUnit.MILLISECONDS.toNanos(term.applyAsLong(terms));
    }

    private static SharedDocuments<Object> marks(StoreClient target) {
        return new SharedDocuments<>(target, TargetCatalog.TABLE, Object.class, 1);
    }

    private static String key(String id) {
        return "/expired/" + id;
    }
}
