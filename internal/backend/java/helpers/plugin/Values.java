package sextant.plugin;

import com.sun.jdi.InvocationException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;
import org.eclipse.debug.core.DebugEvent;
import org.eclipse.debug.core.DebugException;
import org.eclipse.debug.core.model.IVariable;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.debug.core.IJavaArray;
import org.eclipse.jdt.debug.core.IJavaClassType;
import org.eclipse.jdt.debug.core.IJavaDebugTarget;
import org.eclipse.jdt.debug.core.IJavaInterfaceType;
import org.eclipse.jdt.debug.core.IJavaObject;
import org.eclipse.jdt.debug.core.IJavaPrimitiveValue;
import org.eclipse.jdt.debug.core.IJavaStackFrame;
import org.eclipse.jdt.debug.core.IJavaThread;
import org.eclipse.jdt.debug.core.IJavaValue;
import org.eclipse.jdt.debug.core.IJavaVariable;
import org.eclipse.jdt.debug.eval.EvaluationManager;
import org.eclipse.jdt.debug.eval.IAstEvaluationEngine;
import org.eclipse.jdt.debug.eval.ICompiledExpression;
import org.eclipse.jdt.debug.eval.IEvaluationResult;

/** Shows a debuggee's values. It calls methods of the JDK only, so no toString() of the project's can hang or throw. */
final class Values {
  private static final int MAX_FIELDS = 30;
  private static final int MAX_ELEMENTS = 10;
  private static final int MAX_TEXT = 10_000;
  private static final int CANCEL_MILLISECONDS = 200;
  private static final String OBJECT = "()Ljava/lang/Object;";
  private static final String ITERATOR = "()Ljava/util/Iterator;";
  private static final String BOXES = "java\\.lang\\.(Boolean|Byte|Character|Short|Integer|Long|Float|Double)";
  private static final String PRINTABLE = "java\\.(math\\.Big\\w+|time\\.\\w+|lang\\.(StringBuilder|StringBuffer|Class)|"
      + "io\\.File|net\\.URI|util\\.(UUID|Date))|sun\\.nio\\.fs\\.\\w+Path";

  record Value(String name, String type, String text, List<Value> fields, Integer length, List<Value> elements) {}

  private Values() {}

  static Refusal invalid(String message) {
    return new Refusal("invalid_argument", message, "Call get_debug_state to list the threads, frames and variables.");
  }

  static List<Value> in(IJavaStackFrame frame) throws CoreException {
    // A call in the thread outdates the frame, so its values are read first.
    List<String> names = new ArrayList<>();
    List<IJavaValue> values = new ArrayList<>();
    for (IVariable variable : frame.getVariables()) {
      if (((IJavaVariable) variable).isLocal() || variable.getName().equals("this")) {
        names.add(variable.getName());
        values.add((IJavaValue) variable.getValue());
      }
    }
    List<Value> shown = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      try {
        shown.add(whole(names.get(i), values.get(i), (IJavaThread) frame.getThread()));
      } catch (DebugException failure) {
        shown.add(new Value(names.get(i), "", "(it cannot be read: " + failure.getMessage() + ")", null, null, null));
      }
    }
    return shown;
  }

  static Value of(IJavaValue value, IJavaThread thread) throws DebugException {
    return value == null || "V".equals(value.getSignature()) ? new Value("", "void", "", null, null, null) : whole("", value, thread);
  }

  private static Value whole(String name, IJavaValue value, IJavaThread thread) throws DebugException {
    Value plain = plain(name, value, thread);
    List<Value> inner = new ArrayList<>();
    if (value instanceof IJavaArray array) {
      for (int i = 0; i < Math.min(array.getLength(), MAX_ELEMENTS); i++) {
        inner.add(plain("[" + i + "]", array.getValue(i), thread));
      }
      return new Value(name, plain.type(), plain.text(), null, array.getLength(), inner);
    }
    if (value.isNull() || !(value instanceof IJavaObject object) || textOf(object, thread) != null) {
      return plain;
    }
    IJavaClassType jdk = jdkClassOf(object);
    boolean isMap = implementsJdk(jdk, "java.util.Map");
    if (isMap || implementsJdk(jdk, "java.util.Collection")) {
      int size = sizeOf(object, jdk, thread);
      IJavaValue items =
          isMap
              ? call(callAs(jdk, object, "entrySet", "()Ljava/util/Set;", thread), "iterator", ITERATOR, thread)
              : callAs(jdk, object, "iterator", ITERATOR, thread);
      ((IJavaObject) items).disableCollection();
      for (int i = 0; i < Math.min(size, MAX_ELEMENTS); i++) {
        IJavaValue item = call(items, "next", OBJECT, thread);
        String key = isMap ? plain("", call(item, "getKey", OBJECT, thread), thread).text() : "[" + i + "]";
        inner.add(plain(key, isMap ? call(item, "getValue", OBJECT, thread) : item, thread));
      }
      ((IJavaObject) items).enableCollection();
      return new Value(name, plain.type(), plain.text(), null, size, inner);
    }
    for (IVariable field : object.getVariables()) {
      if (!((IJavaVariable) field).isStatic() && inner.size() < MAX_FIELDS) {
        inner.add(plain(field.getName(), (IJavaValue) field.getValue(), thread));
      }
    }
    return new Value(name, plain.type(), plain.text(), inner, null, null);
  }

  /** Returns the concrete class of java.util that an object's own is or extends, or null. */
  private static IJavaClassType jdkClassOf(IJavaObject object) throws DebugException {
    IJavaClassType type = object.getJavaType() instanceof IJavaClassType own ? own : null;
    while (type != null && !type.getName().startsWith("java.util.")) {
      type = type.getSuperclass();
    }
    return type == null || type.getName().matches("java\\.util\\.Abstract\\w+") ? null : type;
  }

  private static boolean implementsJdk(IJavaClassType type, String implemented) throws DebugException {
    for (IJavaInterfaceType other : type == null ? new IJavaInterfaceType[0] : type.getAllInterfaces()) {
      if (other.getName().equals(implemented)) {
        return true;
      }
    }
    return false;
  }

  private static int sizeOf(IJavaObject collection, IJavaClassType jdk, IJavaThread thread) throws DebugException {
    return ((IJavaPrimitiveValue) callAs(jdk, collection, "size", "()I", thread)).getIntValue();
  }

  /** Calls the JDK's method, and not the override of a subclass. */
  private static IJavaValue callAs(IJavaClassType jdk, IJavaObject receiver, String method, String signature, IJavaThread thread)
      throws DebugException {
    return jdk.getName().equals(receiver.getReferenceTypeName())
        ? call(receiver, method, signature, thread)
        : receiver.sendMessage(method, signature, null, thread, jdk.getSignature());
  }

  private static IJavaValue call(IJavaValue receiver, String method, String signature, IJavaThread thread) throws DebugException {
    return ((IJavaObject) receiver).sendMessage(method, signature, null, thread, false);
  }

  private static Value plain(String name, IJavaValue value, IJavaThread thread) throws DebugException {
    if (value.isNull()) {
      return new Value(name, "", "null", null, null, null);
    }
    String type = value.getJavaType().getName();
    String text = value instanceof IJavaObject object ? textOf(object, thread) : value.getValueString();
    if (text == null) {
      IJavaClassType jdk = jdkClassOf((IJavaObject) value);
      boolean hasSize = implementsJdk(jdk, "java.util.Map") || implementsJdk(jdk, "java.util.Collection");
      text = type.substring(type.lastIndexOf('.') + 1) + "@" + ((IJavaObject) value).getUniqueId()
          + (hasSize ? " size=" + sizeOf((IJavaObject) value, jdk, thread) : "");
    }
    return new Value(name, type, text.substring(0, Math.min(text.length(), MAX_TEXT)), null, null, null);
  }

  /** Returns null for an object that is more than one value. */
  private static String textOf(IJavaObject object, IJavaThread thread) throws DebugException {
    String type = object.getJavaType().getName();
    if (type.equals("java.lang.String")) {
      return '"' + object.getValueString() + '"';
    } else if (type.matches(BOXES)) {
      return object.getField("value", false).getValue().getValueString();
    } else if (object.getJavaType() instanceof IJavaClassType named && isEnum(named)) {
      return object.getField("name", "Ljava/lang/Enum;").getValue().getValueString();
    }
    return type.matches(PRINTABLE) ? call(object, "toString", "()Ljava/lang/String;", thread).getValueString() : null;
  }

  /** The debugger's own isEnum reads a flag that the JVM does not report. */
  private static boolean isEnum(IJavaClassType type) throws DebugException {
    return type != null && (type.getName().equals("java.lang.Enum") || isEnum(type.getSuperclass()));
  }

  static IJavaValue evaluate(IJavaStackFrame frame, String expression, IProgressMonitor monitor) throws CoreException {
    IAstEvaluationEngine engine = EvaluationManager.newAstEvaluationEngine(projectOf(frame), (IJavaDebugTarget) frame.getDebugTarget());
    BlockingQueue<IEvaluationResult> results = new LinkedBlockingQueue<>();
    IEvaluationResult result = null;
    try {
      ICompiledExpression compiled = engine.getCompiledExpression(expression, withNamedLocals(frame, expression));
      engine.evaluateExpression(compiled, frame, results::add, DebugEvent.EVALUATION_IMPLICIT, false);
      while (result == null && !monitor.isCanceled()) {
        result = results.poll(CANCEL_MILLISECONDS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    } finally {
      engine.dispose();
    }
    if (result == null) {
      ((IJavaThread) frame.getThread()).terminateEvaluation();
      throw new OperationCanceledException();
    } else if (result.getException() != null && result.getException().getCause() instanceof InvocationException thrown) {
      com.sun.jdi.ObjectReference exception = thrown.exception();
      throw invalid("it threw " + exception.referenceType().name() + ": "
          + exception.getValue(exception.referenceType().fieldByName("detailMessage")));
    } else if (result.hasErrors()) {
      throw invalid(result.getException() != null ? result.getException().getMessage() : String.join("; ", result.getErrorMessages()));
    }
    return result.getValue();
  }

  /**
   * Hides the variables that an expression does not name. The compiler declares all that it sees, and fails if one has a name or a
   * type that Java cannot write, as Kotlin's inlined lambdas do.
   */
  private static IJavaStackFrame withNamedLocals(IJavaStackFrame frame, String expression) throws DebugException {
    if (frame.getSourceName() == null || frame.getSourceName().endsWith(".java")) {
      return frame;
    }
    List<String> words = List.of(expression.split("[^\\p{javaJavaIdentifierPart}]+"));
    List<IJavaVariable> named = new ArrayList<>();
    for (IJavaVariable local : frame.getLocalVariables()) {
      if (words.contains(local.getName())) {
        named.add(local);
      }
    }
    InvocationHandler handler = (proxy, method, arguments) -> {
      try {
        return switch (method.getName()) {
          case "getLocalVariables" -> named.toArray(IJavaVariable[]::new);
          case "getLineNumber" -> Integer.MAX_VALUE; // No stub has it, so the class is taken from the JVM, with its private fields.
          default -> method.invoke(frame, arguments);
        };
      } catch (InvocationTargetException thrown) {
        throw thrown.getCause();
      }
    };
    return (IJavaStackFrame) Proxy.newProxyInstance(Values.class.getClassLoader(), new Class<?>[] {IJavaStackFrame.class}, handler);
  }

  /** Returns the project with the frame's source, or else one that has its class. */
  private static IJavaProject projectOf(IJavaStackFrame frame) throws CoreException {
    IJavaProject found = Projects.all()[0];
    for (IJavaProject project : Projects.all()) {
      IType type = project.findType(frame.getDeclaringTypeName().split("\\$")[0], (IProgressMonitor) null);
      if (type != null && !type.isBinary()) {
        return type.getJavaProject();
      }
      found = type == null ? found : project;
    }
    return found;
  }
}
