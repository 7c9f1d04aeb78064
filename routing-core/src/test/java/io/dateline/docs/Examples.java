package io.dateline.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills the fenced blocks of a Markdown page from the sources that they name. */
final class Examples {
    private static final Pattern MENTION = Pattern.compile("(?m)^ *<!--\\s*example:.*");
    private static final Pattern BLOCK = Pattern.compile(
            "(?s)(?<indent> *)<!--\\s*example:\\s*(?<path>[^#\\s]+)(?:#(?<region>\\S+?))?\\s*-->\\s*```[^\\n]*\\n"
                    + "(?<code>.*?)(?m:^ *```)");
    private static final Pattern MARKER =
            Pattern.compile("\\s*(?://|#|--)\\s*(?:region\\s+(?<name>\\S+)|endregion\\b.*)\\s*");

    private Examples() {}

    /** @param root what the page's paths are relative to */
    static String fill(String page, Path root) throws IOException {
        StringBuilder filled = new StringBuilder();
        int copied = 0;
        Matcher mention = MENTION.matcher(page);
        while (mention.find(copied)) {
            Matcher block = BLOCK.matcher(page).region(mention.start(), page.length());
            if (!block.lookingAt()) {
                throw new AssertionError("A fenced block must follow " + mention.group());
            }
            filled.append(page, copied, block.start("code"));
            for (String line : excerpt(root.resolve(block.group("path")), block.group("region"))) {
                filled.append(line.isEmpty() ? "" : block.group("indent") + line)
                        .append('\n');
            }
            copied = block.end("code");
        }
        return filled.append(page, copied, page.length()).toString();
    }

    /** The whole file for a null region. A region may come in several parts, which a blank line then separates. */
    private static List<String> excerpt(Path source, String region) throws IOException {
        List<String> parts = new ArrayList<>();
        List<String> part = new ArrayList<>();
        Deque<String> open = new ArrayDeque<>();
        for (String line : Files.readAllLines(source)) {
            Matcher marker = MARKER.matcher(line);
            if (!marker.matches()) {
                if (region == null || open.contains(region)) {
                    part.add(line);
                }
            } else if (marker.group("name") != null) {
                open.push(marker.group("name"));
            } else if (region != null && region.equals(open.poll())) {
                parts.add(dedent(part));
                part.clear();
            }
        }
        if (region == null) {
            return part;
        }
        if (parts.isEmpty() || open.contains(region)) {
            throw new AssertionError("%s needs a '// region %s' with its '// endregion'.".formatted(source, region));
        }
        return String.join("\n\n", parts).lines().toList();
    }

    private static String dedent(List<String> lines) {
        return String.join("\n", lines).stripTrailing().stripIndent().replaceFirst("^\n+", "");
    }
}
