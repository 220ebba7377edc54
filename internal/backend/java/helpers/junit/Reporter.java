package sextant.junit;

import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Reports each test to Sextant, and counts as Surefire does. The Go package reporter defines the format. */
final class Reporter implements TestExecutionListener {
  private static final int MAX_TEXT = 60_000;
  private static final Pattern INVOCATION = Pattern.compile("(?:invocation|dynamic-test|dynamic-container):#(\\d+)]");

  private final PrintWriter relay;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final Set<String> reported = ConcurrentHashMap.newKeySet();
  private TestPlan plan;

  Reporter() throws IOException {
    String[] address = System.getenv("SEXTANT_RELAY").split(":");
    Socket socket = new Socket(InetAddress.getByName("127.0.0.1"), Integer.parseInt(address[0]));
    relay = new PrintWriter(new BufferedWriter(new OutputStreamWriter(socket.getOutputStream(), StandardCharsets.UTF_8)), true);
    relay.println(address[1]);
    System.setOut(tee(System.out));
    System.setErr(tee(System.err));
  }

  private PrintStream tee(PrintStream console) throws IOException {
    OutputStream both =
        new OutputStream() {
          @Override
          public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
          }

          @Override
          public void write(byte[] bytes, int offset, int length) {
            console.write(bytes, offset, length);
            printed.write(bytes, offset, Math.max(0, Math.min(length, MAX_TEXT - printed.size())));
          }

          @Override
          public void flush() {
            console.flush();
          }
        };
    return new PrintStream(both, true, "UTF-8");
  }

  void close() {
    relay.close();
  }

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    plan = started;
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    printed.reset();
    if (test.isTest()) {
      relay.println("{\"event\":\"started\",\"test\":" + quoted(idOf(test)) + "}");
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    if (plan.getChildren(test).isEmpty() && !reported.contains(test.getUniqueId())) {
      finish(test, "ignored", reason, "");
    }
    plan.getChildren(test).forEach(child -> executionSkipped(child, reason));
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    Throwable cause = result.getThrowable().orElse(null);
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      finish(test, cause instanceof AssertionError ? "failed" : "error", "", traceOf(cause));
    } else if (test.isTest()) {
      finish(test, cause == null ? "passed" : "ignored", cause == null ? "" : cause.getMessage(), "");
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      // An assumption failed in its set-up, and the platform says nothing of its tests.
      executionSkipped(test, cause == null ? "" : cause.getMessage());
    }
  }

  private static String traceOf(Throwable cause) {
    StringWriter trace = new StringWriter();
    try {
      cause.printStackTrace(new PrintWriter(trace));
    } catch (RuntimeException unprintable) {
      trace.write(cause == null ? "" : cause.getClass().getName());
    }
    return trace.toString();
  }

  private void finish(TestIdentifier test, String outcome, String message, String trace) {
    reported.add(test.getUniqueId());
    String output = new String(printed.toByteArray(), StandardCharsets.UTF_8);
    relay.println(
        "{\"event\":\"finished\",\"test\":" + quoted(idOf(test)) + ",\"outcome\":\"" + outcome + "\",\"message\":" + quoted(message)
            + ",\"trace\":" + quoted(trace) + ",\"output\":" + quoted(output) + "}");
  }

  private String idOf(TestIdentifier test) {
    StringBuilder invocations = new StringBuilder();
    for (Matcher number = INVOCATION.matcher(test.getUniqueId()); number.find(); ) {
      invocations.append('[').append(number.group(1)).append(']');
    }
    for (TestIdentifier node = test; node != null; node = plan.getParent(node).orElse(null)) {
      TestSource source = node.getSource().orElse(null);
      if (source instanceof MethodSource) {
        MethodSource method = (MethodSource) source;
        // JUnit 4 has a test's parameters in its name.
        boolean named = invocations.length() == 0 && node.getDisplayName().startsWith(method.getMethodName() + "[");
        return method.getClassName().replace('$', '.') + "#" + (named ? node.getDisplayName() : method.getMethodName()) + invocations;
      }
      if (source instanceof ClassSource) {
        return ((ClassSource) source).getClassName().replace('$', '.') + (test.isTest() ? "#" + test.getDisplayName() : "");
      }
    }
    return test.getDisplayName();
  }

  private static String quoted(String whole) {
    String text = whole == null ? "" : whole;
    if (text.length() > MAX_TEXT) {
      text = text.substring(0, MAX_TEXT / 2) + "\n…\n" + text.substring(text.length() - MAX_TEXT / 2);
    }
    StringBuilder json = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c < ' ' || c == '"' || c == '\\') {
        json.append("\\u00").append(Character.forDigit(c / 16, 16)).append(Character.forDigit(c % 16, 16));
      } else {
        json.append(c);
      }
    }
    return json.append('"').toString();
  }
}
