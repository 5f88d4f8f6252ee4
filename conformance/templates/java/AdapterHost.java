// Passes everything on to the latest call, for a port that takes these once, when its engine is made.
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;

class AdapterHost {
    /** The call that is running, or that ran last. */
    static volatile AdapterCall latest;

    /** AdapterClock.java says what each of these is for. */
    interface Clock {
        double nowMs();

        void sleep(double ms) throws InterruptedException;

        Runnable after(double ms, Runnable fire);
    }

    final Clock clock = latest.clock == null ? null : new Clock() {
        public double nowMs() {
            return latest.clock.nowMs();
        }

        public void sleep(double ms) throws InterruptedException {
            latest.clock.sleep(ms);
        }

        public Runnable after(double ms, Runnable fire) {
            return latest.clock.after(ms, fire);
        }
    };

    final Map<String, String> env = new AbstractMap<>() {
        public Set<Entry<String, String>> entrySet() {
            return latest.env.entrySet();
        }
    };

    void onProgress(String verb, String jobId, String status) {
        latest.onProgress(verb, jobId, status);
    }

    void onEvent(Map<String, ?> event) {
        latest.onEvent(event);
    }
}
