package sextant.plugin;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.model.IBreakpoint;
import org.eclipse.jdt.debug.core.IJavaClassType;
import org.eclipse.jdt.debug.core.IJavaExceptionBreakpoint;
import org.eclipse.jdt.debug.core.IJavaObject;
import org.eclipse.jdt.debug.core.IJavaThread;
import org.eclipse.jdt.debug.core.IJavaValue;
import org.eclipse.jdt.debug.core.JDIDebugModel;
import org.eclipse.jdt.internal.debug.core.breakpoints.JavaExceptionBreakpoint;

/** Stops a debuggee at exceptions of every type. Sextant resumes it at those that no breakpoint names. */
final class ExceptionStops {
  /** The JVM's own machinery throws and catches all the time, as it loads and links classes. */
  private static final String[] MACHINERY =
      {"java.lang.ClassLoader", "java.net.URLClassLoader", "java.lang.invoke.*", "jdk.internal.loader.*"};

  record Thrown(List<String> types, String message, boolean uncaught) {}

  private final List<IJavaExceptionBreakpoint> breakpoints = new ArrayList<>();

  synchronized boolean replace(boolean thrown, boolean uncaught) throws CoreException {
    for (IBreakpoint old : breakpoints) {
      DebugPlugin.getDefault().getBreakpointManager().removeBreakpoint(old, true);
    }
    breakpoints.clear();
    if (thrown) {
      add(true);
    }
    if (thrown || uncaught) {
      add(false);
    }
    return true;
  }

  private void add(boolean caught) throws CoreException {
    JavaExceptionBreakpoint added = (JavaExceptionBreakpoint)
        JDIDebugModel.createExceptionBreakpoint(Projects.root(), "java.lang.Throwable", caught, !caught, false, false, null);
    added.setSuspendOnSubclasses(true);
    if (caught) {
      added.setExclusionFilters(MACHINERY);
    }
    breakpoints.add(added);
    DebugPlugin.getDefault().getBreakpointManager().addBreakpoint(added);
  }

  Thrown of(IJavaThread thread) throws CoreException {
    JavaExceptionBreakpoint hit = (JavaExceptionBreakpoint) thread.getBreakpoints()[0];
    IJavaObject exception = hit.getLastException();
    List<String> types = new ArrayList<>();
    for (IJavaClassType type = (IJavaClassType) exception.getJavaType(); type != null; type = type.getSuperclass()) {
      types.add(type.getName());
    }
    IJavaValue message = (IJavaValue) exception.getField("detailMessage", "Ljava/lang/Throwable;").getValue();
    return new Thrown(types, message.isNull() ? "" : message.getValueString(), hit.isUncaught());
  }
}
