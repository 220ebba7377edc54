package sextant.junit;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.LinkedHashSet;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the tests that a file names, one "Class" or "Class#method" on each line.
 *
 * <p>It runs on the project's own JDK and JUnit, so it keeps to Java 8 and to what all versions of
 * the platform have.
 */
public final class Runner {
  private Runner() {}

  public static void main(String[] arguments) throws IOException {
    Set<String> wanted = new LinkedHashSet<>(Files.readAllLines(Paths.get(arguments[0]), StandardCharsets.UTF_8));
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    wanted.stream().map(name -> name.split("#")[0]).distinct().forEach(name -> request.selectors(DiscoverySelectors.selectClass(name)));
    // A method's selector would need its parameter types.
    PostDiscoveryFilter filter = test -> FilterResult.includedIf(isWanted(test, wanted));
    String groups = System.getProperty("sextant.groups", "").trim();
    if (!groups.isEmpty()) {
      request.filters(TagFilter.includeTags(groups.split("\\s*,\\s*")));
    }
    String excludedGroups = System.getProperty("sextant.excludedGroups", "").trim();
    if (!excludedGroups.isEmpty()) {
      request.filters(TagFilter.excludeTags(excludedGroups.split("\\s*,\\s*")));
    }
    Reporter reporter = new Reporter();
    LauncherFactory.create().execute(request.filters(filter).build(), reporter);
    reporter.close();
    // A test may have left threads behind.
    System.exit(0);
  }

  private static boolean isWanted(TestDescriptor test, Set<String> wanted) {
    for (TestDescriptor node = test; node != null; node = node.getParent().orElse(null)) {
      TestSource source = node.getSource().orElse(null);
      if (source instanceof ClassSource && wanted.contains(((ClassSource) source).getClassName())) {
        return true;
      }
      if (source instanceof MethodSource) {
        MethodSource method = (MethodSource) source;
        if (wanted.contains(method.getClassName() + "#" + method.getMethodName())) {
          return true;
        }
      }
    }
    return false;
  }
}
