package io.dateline.testkit;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;

/** Starts JVMs that own nodes, and probes those nodes from outside. */
final class ChildJvms {
    private ChildJvms() {}

    static ProcessBuilder java(Class<?> main, String temp) {
        return new ProcessBuilder(NodeConfig.javaCommand(List.of(
                "-Djava.io.tmpdir=" + temp,
                "-Duser.home=" + System.getProperty("user.home"),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName())));
    }

    static void connect(InetSocketAddress node) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(node);
        }
    }
}
