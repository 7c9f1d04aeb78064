package io.dateline.sample;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

final class BadRequest extends ResponseStatusException {
    private static final long serialVersionUID = 1;

    BadRequest(String problem) {
        super(HttpStatus.BAD_REQUEST, problem);
    }

    static void check(boolean valid, String problem) {
        if (!valid) {
            throw new BadRequest(problem);
        }
    }
}
