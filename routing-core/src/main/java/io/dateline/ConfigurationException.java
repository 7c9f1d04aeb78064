package io.dateline;

/** Settings that are wrong, or do not fit what the stores hold. Trying again will not help. */
public final class ConfigurationException extends DatelineException {
    private static final long serialVersionUID = 1;

    public ConfigurationException(String message) {
        super(message);
    }

    public ConfigurationException(String message, Throwable cause) {
        super(message, cause);
    }

    public ConfigurationException(String table, String problem) {
        super("Table " + table + ": " + problem);
    }
}
