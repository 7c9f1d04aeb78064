package io.dateline.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.MutableCapabilities;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.net.PortProber;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium from the PATH. Each method waits until the page lets it succeed. */
final class Browser implements AutoCloseable {
    private final Process chromedriver;
    private final RemoteWebDriver driver;

    /** Where there is no browser, this skips the test, or fails it if the variable {@code CI} is true. */
    Browser() throws IOException {
        this(Map.of());
    }

    /** A screen that is 390 pixels wide. */
    static Browser onAPhone() throws IOException {
        return new Browser(Map.of(
                "mobileEmulation",
                Map.of("deviceMetrics", Map.of("width", 390, "height", 1500, "pixelRatio", 1, "touch", false))));
    }

    private Browser(Map<String, ?> device) throws IOException {
        Optional<String> browser = onPath("chromium", "chromium-browser", "google-chrome");
        Optional<String> server = onPath("chromedriver");
        if (browser.isEmpty() || server.isEmpty()) {
            String missing = "The browser tests need chromium and chromedriver on the PATH.";
            if (Boolean.parseBoolean(System.getenv().getOrDefault("CI", "").strip())) {
                fail(missing + " CI is set, so they may not be skipped.");
            }
            System.err.println(missing + " They are skipped.");
            abort(missing);
        }
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1280,1250"));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        MutableCapabilities options = new MutableCapabilities();
        Map<String, Object> chrome = new HashMap<>(device);
        chrome.putAll(Map.of("binary", browser.get(), "args", flags));
        options.setCapability("goog:chromeOptions", chrome);

        int port = PortProber.findFreePort();
        chromedriver = new ProcessBuilder(server.get(), "--port=" + port, "--silent").start();
        try {
            PortProber.waitForPortUp(port, 30, TimeUnit.SECONDS);
            driver = new RemoteWebDriver(new URL("http", "127.0.0.1", port, ""), options, false);
        } catch (RuntimeException e) {
            chromedriver.destroy();
            throw e;
        }
    }

    void open(String address) {
        driver.get("about:blank");
        driver.get(address);
    }

    void signIn() {
        type("#username", Fleet.USER);
        type("#password", Fleet.PASSWORD + "\n");
    }

    /** Ends the session, as its expiry would. */
    void forgetCookies() {
        driver.manage().deleteAllCookies();
    }

    /** Sends keys to whatever has the focus. */
    void press(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    /** Presses Tab until a control that can be used has the focus. */
    void tabTo(String selector) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .until(() -> {
                    press(Keys.TAB);
                    return driver.executeScript("return document.activeElement.matches(arguments[0])", selector)
                            .equals(true);
                });
    }

    /** Opens the dialog with a button, and confirms it as it stands. */
    void confirm(String opener) {
        click(opener);
        click("#confirm");
        seesNo("dialog[open]");
    }

    /** The start of each element that reaches past the screen's edge, or whose text is cut off. */
    Object overflowing() {
        return driver.executeScript("""
        return [...document.querySelectorAll('body *')]
          .filter(each => each.checkVisibility() && !each.matches('input, textarea, select'))
          .filter(each => each.getBoundingClientRect().right > 390 || (each.clientWidth && each.scrollWidth > each.clientWidth + 1))
          .map(each => each.outerHTML.slice(0, 80))""");
    }

    void click(String selector) {
        soon(() -> {
            assertThat(find(selector).isEnabled()).as(selector + " is enabled").isTrue();
            find(selector).click();
        });
    }

    void type(String selector, String text) {
        soon(() -> find(selector).clear());
        find(selector).sendKeys(text);
    }

    /** Waits until the element shows all these texts, and gives all that it shows. */
    String sees(String selector, String... texts) {
        AtomicReference<String> shown = new AtomicReference<>();
        soon(() -> {
            shown.set(find(selector).getDomProperty("innerText"));
            assertThat(shown.get()).as(selector).contains(texts);
        });
        return shown.get();
    }

    void seesNo(String selector) {
        soon(() -> assertThat(driver.findElements(By.cssSelector(selector)))
                .as(selector)
                .isEmpty());
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** Saves the page under target/screenshots, for a person to look at. */
    void screenshot(String name) throws IOException {
        Path directory = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(directory.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        try {
            driver.quit();
        } finally {
            chromedriver.destroy();
        }
    }

    private static void soon(ThrowingRunnable check) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(150))
                .atMost(Duration.ofSeconds(60))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(check);
    }

    private static Optional<String> onPath(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(directory -> Stream.of(names).map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .map(Path::toString)
                .findFirst();
    }
}
