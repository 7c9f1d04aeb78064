package io.dateline;

/** A request that is malformed or past a limit, and so was refused. */
public final class InvalidRequestException extends DatelineException {
    private static final long serialVersionUID = 1;

    public InvalidRequestException(String message) {
        super(message);
    }

    public InvalidRequestException(String message, Throwable cause) {
        super(message, cause);
    }

    public InvalidRequestException(String table, String problem) {
        super("Table " + table + ": " + problem);
    }
}
