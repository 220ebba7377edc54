package sextant.plugin;

import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.eclipse.core.runtime.IProgressMonitor;

/** Archives the classes that the JVM has loaded, for class-data sharing. It would do so itself at exit, but is killed. */
final class ClassArchive {
  private ClassArchive() {}

  /** Searches the sample first, so that the compiler's classes are among them. Returns what the JVM prints. */
  static String write(String path, List<String> sample, IProgressMonitor monitor) throws JMException {
    NameSearch.in(sample, "String", false, monitor);
    Trees.usesIn(sample, monitor);
    Object[] arguments = {new String[] {"dynamic_dump", '"' + path + '"'}};
    String[] signature = {String[].class.getName()};
    ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    return String.valueOf(ManagementFactory.getPlatformMBeanServer().invoke(commands, "vmCds", arguments, signature));
  }
}
