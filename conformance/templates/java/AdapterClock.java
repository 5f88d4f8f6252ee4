// The time of one call, which only the harness moves. A port that does not declare "clock" can ignore this file.
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;

class AdapterClock implements AdapterHost.Clock {
    private record Timer(double atMs, Runnable fire) {}

    private final String callId;
    private final List<Timer> timers = new ArrayList<>();
    private final Queue<CountDownLatch> sleepers = new ArrayDeque<>();
    private double nowMs;

    AdapterClock(String callId) {
        this.callId = callId;
    }

    /** In place of System.nanoTime. Each call starts at 0, which is 2030-01-01T00:00:00Z. */
    public synchronized double nowMs() {
        return nowMs;
    }

    /** For a wait with no request in flight, as between polls. It may end later than you asked. */
    public void sleep(double ms) throws InterruptedException {
        if (Thread.interrupted()) throw new InterruptedException(); // a cancelled call asks for no time
        var woken = new CountDownLatch(1);
        synchronized (this) {
            sleepers.add(woken);
            AdapterProtocol.send(Map.of("type", "sleep", "id", callId, "ms", ms));
        }
        woken.await();
    }

    /** For a deadline: let `fire` cancel the request in flight. Run what it returns to stop the timer. */
    public synchronized Runnable after(double ms, Runnable fire) {
        var added = new Timer(nowMs + ms, fire);
        timers.add(added);
        return () -> stop(added);
    }

    private synchronized boolean stop(Timer timer) {
        return timers.removeIf(each -> each == timer);
    }

    /** Takes a `time` message. It works on after the call's result, so that work which the port leaves running shows. */
    synchronized void moveTo(double ms) {
        nowMs = ms;
        var woken = sleepers.poll();
        var due = timers.stream().filter(timer -> timer.atMs() <= ms).sorted(Comparator.comparing(Timer::atMs)).toList();
        new Thread(() -> { // a timer may sleep or send a request, and messages must still be read
            for (var timer : due) {
                if (stop(timer)) timer.fire().run();
            }
            if (woken != null) woken.countDown();
            else AdapterProtocol.send(Map.of("type", "ack", "id", callId));
        }).start();
    }
}
