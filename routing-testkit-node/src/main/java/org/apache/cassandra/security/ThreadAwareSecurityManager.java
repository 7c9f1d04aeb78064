package org.apache.cassandra.security;

/**
 * Shadows Cassandra's class of this name, which cannot load on JDK 24 and later. The original only sandboxes
 * user-defined functions, and those are off in test nodes.
 */
public final class ThreadAwareSecurityManager {
    private ThreadAwareSecurityManager() {}

    public static void install() {}

    public static boolean isSecuredThread() {
        return false;
    }
}
