package io.dateline.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A loopback TCP proxy that delays, stalls and cuts the connections to the only node of a datacenter. A session whose contact
 * point is the proxy sends everything through it, reconnections included; other sessions are unaffected.
 */
public final class FaultProxy implements Endpoint, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FaultProxy.class);
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int CHUNKS_HELD = 4096;

    private enum State {
        OPEN,
        STALLED,
        RESPONSES_STALLED,
        CUT
    }

    private final Endpoint upstream;
    private final ServerSocket listener;
    private final Set<Link> links = new HashSet<>();
    private State state = State.OPEN;
    private volatile long delayNanos;

    private FaultProxy(Endpoint upstream, ServerSocket listener) {
        this.upstream = upstream;
        this.listener = listener;
    }

    /** Starts a proxy, with no fault yet, on a free port. */
    public static FaultProxy to(CassandraNode node) {
        if (node.hasLocalPeers()) {
            throw new IllegalArgumentException(
                    node + " has peers in its datacenter, which a driver would reach around the proxy."
                            + " Use a datacenter of one node, or kill() this node.");
        }
        try {
            ServerSocket listener = new ServerSocket();
            listener.bind(NodeConfig.loopback(0));
            FaultProxy proxy = new FaultProxy(node, listener);
            daemon(proxy::acceptConnections).start();
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on " + NodeConfig.LOOPBACK, e);
        }
    }

    @Override
    public InetSocketAddress contactPoint() {
        return NodeConfig.loopback(listener.getLocalPort());
    }

    @Override
    public String datacenter() {
        return upstream.datacenter();
    }

    /** Adds this much to every round trip. Requests in flight together wait together, as on a long wire. */
    public void delay(Duration roundTrip) {
        if (roundTrip.isNegative()) {
            throw new IllegalArgumentException("A delay cannot be negative: " + roundTrip);
        }
        delayNanos = roundTrip.toNanos();
    }

    /** Holds all traffic and keeps connections open. What was held arrives on {@link #restore()}. */
    public void stall() {
        enter(State.STALLED);
    }

    /** Holds responses only, so that a write takes effect while its caller times out. */
    public void stallResponses() {
        enter(State.RESPONSES_STALLED);
    }

    /** Closes every connection, and each new one at once. Whatever a stall held is lost. */
    public synchronized void cut() {
        enter(State.CUT);
        List.copyOf(links).forEach(Link::close);
    }

    /** Ends every fault, delay included. After a cut, sessions need a moment to reconnect. */
    public void restore() {
        delayNanos = 0;
        enter(State.OPEN);
    }

    @Override
    public void close() {
        cut();
        closeSocket(listener);
    }

    private synchronized void enter(State next) {
        state = next;
        notifyAll();
    }

    private void acceptConnections() {
        while (!listener.isClosed()) {
            try {
                open(listener.accept());
            } catch (IOException e) {
                LOG.debug("No connection to {}", upstream, e);
            }
        }
    }

    private synchronized void open(Socket client) throws IOException {
        if (state == State.CUT) {
            client.close();
            return;
        }
        Link link = new Link(client);
        links.add(link);
        try {
            link.connect();
        } catch (IOException e) {
            link.close();
            throw e;
        }
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "dateline-fault-proxy");
        thread.setDaemon(true);
        return thread;
    }

    private static void closeSocket(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Bytes on their way, and when they are due. No bytes means the sender has hung up. */
    private static final class Chunk {
        final byte[] bytes;
        final long dueNanos;

        Chunk(byte[] bytes, long dueNanos) {
            this.bytes = bytes;
            this.dueNanos = dueNanos;
        }
    }

    private interface Pump {
        void run() throws IOException, InterruptedException;
    }

    /** One connection. Each direction has a reader and a writer, so that waiting for one chunk never delays the next. */
    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private final ExecutorService pumps = Executors.newCachedThreadPool(FaultProxy::daemon);

        Link(Socket client) {
            this.client = client;
        }

        void connect() throws IOException {
            server.connect(upstream.contactPoint(), 5_000);
            forward(client, server, false);
            forward(server, client, true);
        }

        void close() {
            synchronized (FaultProxy.this) {
                links.remove(this);
                pumps.shutdownNow();
                closeSocket(client);
                closeSocket(server);
            }
        }

        private void forward(Socket from, Socket to, boolean responses) throws IOException {
            to.setTcpNoDelay(true);
            BlockingQueue<Chunk> held = new ArrayBlockingQueue<>(CHUNKS_HELD);
            start(() -> read(from.getInputStream(), held, responses));
            start(() -> write(held, to.getOutputStream(), responses));
        }

        private void start(Pump pump) {
            pumps.execute(() -> {
                try {
                    pump.run();
                } catch (IOException | InterruptedException e) {
                    LOG.debug("A connection to {} ended", upstream, e);
                    close();
                }
            });
        }

        private void read(InputStream from, BlockingQueue<Chunk> held, boolean responses)
                throws IOException, InterruptedException {
            byte[] buffer = new byte[CHUNK_BYTES];
            int length;
            do {
                length = Math.max(0, from.read(buffer));
                held.put(new Chunk(Arrays.copyOf(buffer, length), System.nanoTime() + (responses ? delayNanos : 0)));
            } while (length > 0);
        }

        private void write(BlockingQueue<Chunk> held, OutputStream to, boolean responses)
                throws IOException, InterruptedException {
            Chunk chunk;
            do {
                chunk = held.take();
                sleepUntil(chunk.dueNanos);
                awaitPassage(responses);
                to.write(chunk.bytes);
            } while (chunk.bytes.length > 0);
            close();
        }

        /** Thread.sleep rounds up to whole milliseconds on JDK 17. */
        private void sleepUntil(long nanoTime) throws InterruptedException {
            for (long left = nanoTime - System.nanoTime(); left > 0; left = nanoTime - System.nanoTime()) {
                LockSupport.parkNanos(left);
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
        }

        private void awaitPassage(boolean responses) throws InterruptedException {
            synchronized (FaultProxy.this) {
                while (state == State.STALLED || (responses && state == State.RESPONSES_STALLED)) {
                    FaultProxy.this.wait();
                }
            }
        }
    }
}
