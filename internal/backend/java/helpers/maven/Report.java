package sextant.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What Sextant reads. The Go type of the same name says what each field means. */
final class Report {
  final List<Unit> units = new ArrayList<>();
  final List<Failure> failures = new ArrayList<>();
  final Set<String> inputs = new LinkedHashSet<>();
  final Set<String> covered = new LinkedHashSet<>();

  static final class Unit {
    String name;
    String buildFile;
    final List<Root> roots = new ArrayList<>();
    final List<String> classpath = new ArrayList<>();
    final List<String> outputs = new ArrayList<>();
    final List<String> arguments = new ArrayList<>();
    final List<String> generators = new ArrayList<>();
    final List<Generator> generation = new ArrayList<>();
    final Processing processing = new Processing();
    Formatter formatter;
    Kotlin kotlin;
    String jdk;
    String level;
    boolean release;
    boolean bundles;
    String encoding;
    final Running running = new Running();
  }

  static final class Kotlin {
    String version;
    String moduleName;
    final List<String> dirs = new ArrayList<>();
    final List<String> arguments = new ArrayList<>();
    final List<String> plugins = new ArrayList<>();
    final List<String> openAnnotations = new ArrayList<>();
  }

  static final class Generator {
    String name;
    boolean guessed;
    final Set<String> inputs = new LinkedHashSet<>();
    final Set<String> outputs = new LinkedHashSet<>();
  }

  static final class Processing {
    final List<String> path = new ArrayList<>();
    final List<String> names = new ArrayList<>();
    boolean searchesClasspath;
    String output;
  }

  static final class Formatter {
    String name;
    String obstacle;
    String root;
    String pom;
    final List<String> goals = new ArrayList<>();
    final Set<String> files = new LinkedHashSet<>();
  }

  static final class Running {
    String classes;
    String argLine;
    String reports;
    final List<String> classpath = new ArrayList<>();
    final List<String> resources = new ArrayList<>();
    final List<Copy> copies = new ArrayList<>();
    final List<String> delimiters = new ArrayList<>();
    final Map<String, String> filterValues = new HashMap<>();
    final Set<String> needs = new LinkedHashSet<>();
    final List<String> includes = new ArrayList<>();
    final List<String> excludes = new ArrayList<>();
    final Map<String, String> properties = new HashMap<>();
    final Map<String, String> environment = new HashMap<>();
  }

  static final class Copy {
    String dir;
    String target;
    boolean filtered;
    List<String> includes;
    List<String> excludes;
  }

  static final class Root {
    String dir;
    boolean test;
    List<String> includes;
    List<String> excludes;
  }

  static final class Failure {
    String file;
    int line;
    int column;
    String message;
  }

  void fail(File file, int line, int column, String message) {
    Failure failure = new Failure();
    failure.file = file == null ? null : file.getPath();
    failure.line = line;
    failure.column = column;
    failure.message = message;
    failures.add(failure);
  }
}
