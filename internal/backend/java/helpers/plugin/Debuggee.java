package sextant.plugin;

import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.DebugEvent;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.IDebugEventSetListener;
import org.eclipse.debug.core.Launch;
import org.eclipse.debug.core.model.IBreakpoint;
import org.eclipse.debug.core.model.IStackFrame;
import org.eclipse.debug.core.model.IThread;
import org.eclipse.debug.core.sourcelookup.ISourceContainer;
import org.eclipse.jdi.Bootstrap;
import org.eclipse.jdt.debug.core.IJavaDebugTarget;
import org.eclipse.jdt.debug.core.IJavaExceptionBreakpoint;
import org.eclipse.jdt.debug.core.IJavaLineBreakpoint;
import org.eclipse.jdt.debug.core.IJavaStackFrame;
import org.eclipse.jdt.debug.core.IJavaThread;
import org.eclipse.jdt.debug.core.JDIDebugModel;
import org.eclipse.jdt.internal.launching.JavaSourceLookupDirector;
import org.eclipse.jdt.launching.sourcelookup.containers.JavaProjectSourceContainer;

/** One JVM under Eclipse's debugger, which brings the compiler that evaluates expressions. */
final class Debuggee implements IDebugEventSetListener {
  /** A wait for a stop must end before the server counts as hung. */
  private static final int POLL_SECONDS = 5;

  private static final int REQUEST_MILLISECONDS = 30_000;
  private static final String[] NEVER_ENTERED = {"java.lang.ClassLoader", "java.lang.invoke.*", "jdk.internal.*", "sun.*"};
  private static final Map<Integer, Debuggee> ALL = new ConcurrentHashMap<>();

  /** The port of loopback at which a JVM waits stands for it. Each action reads only some of the rest. */
  record Request(int port, String action, String file, List<Line> lines, int thread, int frame, String expression,
      boolean thrown, boolean uncaught) {}

  /** A line of a file, which is in a top-level type. */
  record Line(String type, int line, String condition) {}

  record Stop(int thread, String reason, String message) {}

  record Frame(String function, String source, int line) {}

  record News(Stop stop, boolean ended, Map<String, List<Boolean>> installed) {}

  private final Map<String, List<IJavaLineBreakpoint>> breakpoints = new ConcurrentHashMap<>();
  private final Map<IBreakpoint, String> conditions = new ConcurrentHashMap<>();
  private final BlockingQueue<DebugEvent> events = new LinkedBlockingQueue<>();
  /** A thread's id is its place here, from 1. */
  private final CopyOnWriteArrayList<IThread> threads = new CopyOnWriteArrayList<>();

  private final ExceptionStops exceptions = new ExceptionStops();

  private volatile IJavaDebugTarget target;

  static Object serve(Request request, IProgressMonitor monitor) throws Exception {
    Debuggee d = ALL.computeIfAbsent(request.port(), port -> new Debuggee());
    return switch (request.action()) {
      case "breakpoints" -> d.replace(request.file(), request.lines());
      case "exceptions" -> d.exceptions.replace(request.thrown(), request.uncaught());
      case "exception" -> d.exceptions.of(d.thread(request.thread()));
      case "begin" -> d.attach(request.port());
      case "wait" -> d.await(monitor);
      case "threads" -> d.listThreads();
      case "frames" -> d.frames(request.thread());
      case "variables" -> Values.in(d.frame(request));
      case "evaluate" -> Values.of(Values.evaluate(d.frame(request), request.expression(), monitor), d.thread(request.thread()));
      case "close" -> ALL.remove(request.port()).close();
      default -> d.step(d.thread(request.thread()), request.action());
    };
  }

  private synchronized News replace(String file, List<Line> lines) throws CoreException {
    for (IBreakpoint old : breakpoints.getOrDefault(file, List.of())) {
      DebugPlugin.getDefault().getBreakpointManager().removeBreakpoint(old, true);
    }
    List<IJavaLineBreakpoint> made = new ArrayList<>();
    for (Line line : lines) {
      // On the root, a marker outlasts the file's next copy.
      made.add(JDIDebugModel.createLineBreakpoint(Projects.root(), line.type(), line.line(), -1, -1, 0, false, null));
      conditions.put(made.getLast(), line.condition());
      DebugPlugin.getDefault().getBreakpointManager().addBreakpoint(made.getLast());
    }
    breakpoints.put(file, made);
    return news(null, false);
  }

  private News news(Stop stop, boolean ended) throws CoreException {
    Map<String, List<Boolean>> installed = new HashMap<>();
    for (String file : breakpoints.keySet()) {
      installed.put(file, new ArrayList<>());
      for (IJavaLineBreakpoint breakpoint : breakpoints.get(file)) {
        installed.get(file).add(breakpoint.getMarker() != null && breakpoint.isInstalled());
      }
    }
    return new News(stop, ended, installed);
  }

  /** The launch is not registered, so Eclipse does not swap edited classes into the JVM. */
  private boolean attach(int port) throws Exception {
    AttachingConnector connector =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(c -> c.name().endsWith("SocketAttach")).findFirst().orElseThrow();
    Map<String, Connector.Argument> arguments = connector.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(Integer.toString(port));
    VirtualMachine machine = connector.attach(arguments);
    JavaSourceLookupDirector sources = new JavaSourceLookupDirector();
    sources.setSourceContainers(Arrays.stream(Projects.all()).map(JavaProjectSourceContainer::new).toArray(ISourceContainer[]::new));
    sources.initializeParticipants();
    DebugPlugin.getDefault().addDebugEventListener(this);
    IJavaDebugTarget attached =
        (IJavaDebugTarget) JDIDebugModel.newDebugTarget(new Launch(null, "debug", sources),
        machine, "tests", null, false, true, true);
    attached.setRequestTimeout(REQUEST_MILLISECONDS);
    attached.setStepFilters(NEVER_ENTERED);
    attached.setStepThruFilters(true);
    attached.setStepFiltersEnabled(true);
    target = attached;
    return true;
  }

  @Override
  public void handleDebugEvents(DebugEvent[] batch) {
    for (DebugEvent event : batch) {
      boolean stops = event.getKind() == DebugEvent.SUSPEND
          && (event.getDetail() == DebugEvent.BREAKPOINT || event.getDetail() == DebugEvent.STEP_END);
      if (stops && event.getSource() instanceof IJavaThread
          || event.getKind() == DebugEvent.TERMINATE && event.getSource() instanceof IJavaDebugTarget) {
        events.add(event);
      }
    }
  }

  private News await(IProgressMonitor monitor) throws CoreException, InterruptedException {
    DebugEvent event = target.isTerminated() || target.isDisconnected() ? null : events.poll(POLL_SECONDS, TimeUnit.SECONDS);
    if (event == null || !(event.getSource() instanceof IJavaThread thread) || thread.getDebugTarget() != target) {
      return news(null, target.isTerminated() || target.isDisconnected());
    }
    String reason = event.getDetail() == DebugEvent.BREAKPOINT ? "breakpoint" : "step";
    IBreakpoint[] hit = thread.getBreakpoints();
    if (hit.length > 0 && hit[0] instanceof IJavaExceptionBreakpoint) {
      return news(new Stop(idOf(thread), "exception", ""), false);
    }
    String condition = hit.length == 0 ? "" : conditions.getOrDefault(hit[0], "");
    try {
      if (reason.equals("breakpoint") && !condition.isEmpty()
          && Values.of(Values.evaluate((IJavaStackFrame) thread.getTopStackFrame(), condition, monitor), thread).text().equals("false")) {
        thread.resume();
        return news(null, false);
      }
    } catch (Refusal refusal) {
      return news(new Stop(idOf(thread), reason, "the breakpoint's condition failed: " + refusal.reason.message()), false);
    }
    return news(new Stop(idOf(thread), reason, ""), false);
  }

  private int idOf(IThread thread) {
    threads.addIfAbsent(thread);
    return threads.indexOf(thread) + 1;
  }

  private List<Map<String, Object>> listThreads() throws CoreException {
    List<Map<String, Object>> listed = new ArrayList<>();
    for (IThread thread : target.getThreads()) {
      if (!((IJavaThread) thread).isSystemThread()) {
        listed.add(Map.of("id", idOf(thread), "name", thread.getName()));
      }
    }
    return listed;
  }

  private IJavaThread thread(int id) {
    if (id < 1 || id > threads.size() || !threads.get(id - 1).isSuspended()) {
      throw Values.invalid("thread " + id + " is not suspended; in Java, only threads that hit a breakpoint are suspended");
    }
    return (IJavaThread) threads.get(id - 1);
  }

  private IJavaStackFrame frame(Request request) throws CoreException {
    return (IJavaStackFrame) thread(request.thread()).getStackFrames()[request.frame()];
  }

  private List<Frame> frames(int id) throws CoreException {
    List<Frame> frames = new ArrayList<>();
    for (IStackFrame given : thread(id).getStackFrames()) {
      IJavaStackFrame frame = (IJavaStackFrame) given;
      frames.add(new Frame(frame.getDeclaringTypeName() + "." + frame.getMethodName(),
          frame.getSourceName(), Math.max(frame.getLineNumber(), 0)));
    }
    return frames;
  }

  private boolean step(IJavaThread thread, String action) throws CoreException {
    if (action.equals("return") && !thread.canStepReturn()) {
      throw Values.invalid("this frame has no caller to return to");
    }
    switch (action) {
      case "over" -> thread.stepOver();
      case "into" -> thread.stepInto();
      case "return" -> thread.stepReturn();
      default -> thread.resume();
    }
    return true;
  }

  private boolean close() throws CoreException {
    DebugPlugin.getDefault().removeDebugEventListener(this);
    events.add(new DebugEvent(this, DebugEvent.TERMINATE));
    for (String file : breakpoints.keySet()) {
      replace(file, List.of());
    }
    exceptions.replace(false, false);
    return true;
  }
}
