package runnel;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** A process of the jar's Go program, and the frames on their way to it and from it. */
final class Worker implements AutoCloseable {
    /** What the Go package worker reads and writes. */
    static final class Frame {
        final char kind;
        final byte[] body;

        Frame(char kind, byte[] body) {
            this.kind = kind;
            this.body = body;
        }
    }

    private static final char PARCEL = 'P';
    private static final char FAILED = 'F';
    private static final int FRAMES_IN_FLIGHT = 8;
    private static final int LINES_KEPT = 5;

    /** Moves the pipes to 3 and 4, out of the way of what the program prints. */
    private static final String LAUNCH = "exec \"$0\" \"$@\" 3<&0 4>&1 0</dev/null 1>&2";

    /** The workers of a job in one TaskManager share a copy of the binary. */
    private static Path binary;

    private static int running;

    private final Process process;
    private final Runnable onArrival;
    private final Thread printer;
    private final Deque<Frame> outgoing = new ArrayDeque<>();
    private final Deque<Frame> incoming = new ArrayDeque<>();
    private final Deque<String> lastLines = new ArrayDeque<>();

    /** The first line of a Go program's crash, which the rest would push out of lastLines. */
    private String crash;

    /** Set once no more frames will come. */
    private Exception failure;

    private boolean closed;

    /** Starts a worker. Another thread calls onArrival when it has frames again, or has failed. */
    Worker(String role, Runnable onArrival) throws IOException {
        this.onArrival = onArrival;
        outgoing.add(new Frame(PARCEL, resource("worker/parcel")));
        process = launch(role);
        printer = spawn("output", this::passOnOutput);
        spawn("writer", this::writeFrames);
        spawn("reader", this::readFrames);
    }

    static byte[] resource(String name) throws IOException {
        try (InputStream in = Worker.class.getResourceAsStream("/" + name)) {
            return in.readAllBytes();
        }
    }

    private static synchronized Process launch(String role) throws IOException {
        try {
            if (running++ == 0) {
                binary = Files.createTempFile("runnel-worker-", "");
                try (InputStream in = Worker.class.getResourceAsStream("/worker/binary")) {
                    Files.copy(in, binary, StandardCopyOption.REPLACE_EXISTING);
                }
                binary.toFile().setExecutable(true);
            }
            List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", LAUNCH, binary.toString()));
            String[] arguments = new String(resource("worker/arguments"), StandardCharsets.UTF_8).split("\0", -1);
            command.addAll(Arrays.asList(arguments).subList(0, arguments.length - 1));
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().put("RUNNEL_WORKER", role);
            return builder.start();
        } catch (IOException e) {
            release();
            throw e;
        }
    }

    private static synchronized void release() {
        if (--running == 0 && binary != null) {
            binary.toFile().delete();
        }
    }

    private static Thread spawn(String name, Runnable work) {
        Thread thread = new Thread(work, "runnel worker " + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /**
     * Sends a frame and returns null. If the worker is behind, it may be waiting to be heard, so
     * this may instead return one of its frames, and must then be called again.
     */
    synchronized Frame sendOrTake(Frame frame) throws Exception {
        while (outgoing.size() >= FRAMES_IN_FLIGHT) {
            Frame arrived = poll();
            if (arrived != null) {
                return arrived;
            }
            wait();
        }
        outgoing.add(frame);
        notifyAll();
        return null;
    }

    /** Returns the worker's next frame, or null if there is none yet. After the last it throws. */
    synchronized Frame poll() throws Exception {
        if (incoming.isEmpty() && failure != null) {
            throw failure;
        }
        notifyAll();
        return incoming.poll();
    }

    synchronized Frame take() throws Exception {
        while (!hasNews()) {
            wait();
        }
        return poll();
    }

    /** Tells whether poll would return a frame, or throw. */
    synchronized boolean hasNews() {
        return !incoming.isEmpty() || failure != null;
    }

    private void writeFrames() {
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(process.getOutputStream()))) {
            for (Frame frame = nextToWrite(); frame != null; frame = nextToWrite()) {
                out.writeByte(frame.kind);
                out.writeInt(frame.body.length);
                out.write(frame.body);
                out.flush();
            }
        } catch (IOException | InterruptedException e) {
            // The worker has gone, and the reader finds out why.
        }
    }

    private synchronized Frame nextToWrite() throws InterruptedException {
        while (outgoing.isEmpty() && !closed) {
            wait();
        }
        notifyAll();
        return closed ? null : outgoing.poll();
    }

    private void readFrames() {
        Exception ending;
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(process.getInputStream()))) {
            Frame frame = read(in);
            for (; frame.kind != FAILED; frame = read(in)) {
                if (deliver(frame)) {
                    onArrival.run();
                }
            }
            ending = new IOException(new String(frame.body, 1, frame.body.length - 1, StandardCharsets.UTF_8));
            if (frame.body[0] != 0) {
                ending = new SuppressRestartsException(ending);
            }
        } catch (IOException | InterruptedException e) {
            ending = explainExit();
        } catch (RuntimeException | Error e) {
            ending = new IOException("cannot read from the Go worker", e);
        }
        synchronized (this) {
            failure = ending;
            notifyAll();
            if (closed) {
                return;
            }
        }
        onArrival.run();
    }

    private static Frame read(DataInputStream in) throws IOException {
        char kind = (char) in.readUnsignedByte();
        byte[] body = new byte[in.readInt()];
        in.readFully(body);
        return new Frame(kind, body);
    }

    /** Returns whether the frame is the only one that waits. */
    private synchronized boolean deliver(Frame frame) throws InterruptedException {
        while (incoming.size() >= FRAMES_IN_FLIGHT && !closed) {
            wait();
        }
        if (closed) {
            return false;
        }
        incoming.add(frame);
        notifyAll();
        return incoming.size() == 1;
    }

    private Exception explainExit() {
        int status = -1;
        try {
            status = process.waitFor(5, TimeUnit.SECONDS) ? process.exitValue() : status;
            printer.join(1000);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        String said;
        synchronized (this) {
            said = crash != null ? crash : String.join("; ", lastLines);
        }
        if (status == 126 || status == 127 || said.contains("GLIBC") || said.contains("Syntax error")) {
            return new SuppressRestartsException(new IOException("this TaskManager (" + System.getProperty("os.arch")
                    + ") cannot run the Go worker: " + said + "; build the same program for it with CGO_ENABLED=0, GOOS=linux"
                    + " and its GOARCH, and SET 'runnel.cluster.worker' to that file"));
        }
        IOException exit = new IOException("the Go worker ended with status " + status + (said.isEmpty() ? "" : ": " + said));
        // One that a signal has killed may do better next time.
        return status > 128 ? exit : new SuppressRestartsException(exit);
    }

    private void passOnOutput() {
        try (BufferedReader in = new BufferedReader(new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                System.out.println(line);
                remember(line);
            }
        } catch (IOException e) {
            // The worker has gone.
        }
    }

    private synchronized void remember(String line) {
        if (line.startsWith("panic: ") || line.startsWith("fatal error: ")) {
            crash = line;
        }
        lastLines.add(line);
        if (lastLines.size() > LINES_KEPT) {
            lastLines.remove();
        }
    }

    /** Closes the worker's pipe, gives it a moment to call its Close hooks, and then kills it. */
    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            notifyAll();
        }
        boolean interrupted = Thread.interrupted();
        try {
            if (process.waitFor(2, TimeUnit.SECONDS)) {
                printer.join(1000);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        process.toHandle().destroyForcibly();
        release();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
