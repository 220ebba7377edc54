package sextant.maven;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads how Surefire would run a project's tests, and what of that only Maven can do. */
final class Testing {
  /** These settings change neither which tests run nor what they see. */
  private static final List<String> HARMLESS =
      Arrays.asList(
          "trimStackTrace", "redirectTestOutputToFile", "useFile", "printSummary", "reportFormat", "runOrder", "useModulePath",
          "useSystemClassLoader", "failIfNoTests", "forkedProcessTimeoutInSeconds", "testFailureIgnore");

  /** Maven fills in ${name} before a plugin runs, and Surefire @{name} in its argLine. */
  private static final Pattern PLACEHOLDER = Pattern.compile("[@$]\\{([^}]*)}");

  private final MavenProject project;
  private final Report.Unit unit;
  /** Those from the command line, which includes .mvn/maven.config. */
  private final Properties userProperties;
  private final Properties properties = new Properties();

  private Testing(MavenProject project, Report.Unit unit, Properties userProperties) {
    this.project = project;
    this.unit = unit;
    this.userProperties = userProperties;
    properties.put("surefire.forkNumber", "1");
    properties.putAll(project.getProperties());
    properties.putAll(userProperties);
  }

  static void describe(MavenProject project, Report.Unit unit, boolean test, Properties userProperties) {
    unit.running.classes = test ? project.getBuild().getTestOutputDirectory() : project.getBuild().getOutputDirectory();
    Resources.describe(project, test ? project.getTestResources() : project.getResources(), unit.running);
    if (test) {
      new Testing(project, unit, userProperties).readSurefire();
    }
  }

  private void readSurefire() {
    Report.Running running = unit.running;
    running.reports = new File(project.getBuild().getDirectory(), "surefire-reports").getPath();
    running.argLine = properties.getProperty("argLine", "");
    running.includes.addAll(Arrays.asList("**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"));
    for (String name : Arrays.asList("groups", "excludedGroups")) {
      running.properties.put("sextant." + name, properties.getProperty(name, ""));
    }
    running.properties.put("localRepository", properties.getProperty("settings.localRepository"));
    Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
    if (plugin == null) {
      return;
    }
    Object configuration = plugin.getConfiguration();
    for (PluginExecution execution : plugin.getExecutions()) {
      if (execution.getId().equals("default-test")) {
        configuration = execution.getConfiguration();
      } else {
        running.needs.add("the Surefire execution " + execution.getId());
      }
    }
    Xpp3Dom settings = configuration == null ? new Xpp3Dom("") : (Xpp3Dom) configuration;
    for (Xpp3Dom setting : settings.getChildren()) {
      if (!take(setting, running)) {
        running.needs.add("the Surefire setting " + setting.getName());
      }
    }
    readSystemProperties(settings, running);
    // What is left of these is for JaCoCo's plugin to fill in.
    running.argLine = filled(running.argLine).replaceAll("[@$]\\{[\\w.-]*[aA]rgLine}", "");
    if (PLACEHOLDER.matcher(running.argLine).find() || !plugin.getDependencies().isEmpty()) {
      running.needs.add("Surefire's own arguments or dependencies");
    }
    if (Arrays.asList("skipTests", "maven.test.skip", "test").stream().anyMatch(properties::containsKey)) {
      running.needs.add("a property that chooses the tests");
    }
  }

  private boolean take(Xpp3Dom setting, Report.Running running) {
    switch (setting.getName()) {
      case "argLine":
        running.argLine = String.valueOf(setting.getValue() == null ? "" : setting.getValue());
        return true;
      case "reportsDirectory":
        running.reports = project.getBasedir().toPath().resolve(setting.getValue()).toString();
        return true;
      case "groups":
      case "excludedGroups":
        String tags = setting.getValue() == null ? "" : setting.getValue();
        running.properties.put("sextant." + setting.getName(), tags);
        return !tags.contains("${");
      case "systemPropertyVariables":
      case "systemProperties":
        return true; // See readSystemProperties.
      case "environmentVariables":
        return takeAll(setting, running.environment);
      case "includes":
        running.includes.clear();
        return takePatterns(setting, running.includes);
      case "excludes":
        return takePatterns(setting, running.excludes);
      default:
        return HARMLESS.contains(setting.getName());
    }
  }

  /** Fills in the properties that are known. */
  private String filled(String text) {
    StringBuffer result = new StringBuffer();
    Matcher placeholder = PLACEHOLDER.matcher(text);
    while (placeholder.find()) {
      String value = properties.getProperty(placeholder.group(1), placeholder.group());
      placeholder.appendReplacement(result, Matcher.quoteReplacement(value));
    }
    return placeholder.appendTail(result).toString();
  }

  private String valueOf(Xpp3Dom setting) {
    String value = setting == null || setting.getValue() == null ? "" : setting.getValue();
    return value.contains("${") ? filled(value) : value;
  }

  private boolean takeAll(Xpp3Dom setting, Map<String, String> values) {
    for (Xpp3Dom entry : setting.getChildren()) {
      values.put(entry.getName(), valueOf(entry));
    }
    return values.values().stream().noneMatch(value -> value.contains("${"));
  }

  /** Reads them in Surefire's order, in which the later wins. Only the older setting takes pairs of name and value. */
  private void readSystemProperties(Xpp3Dom settings, Report.Running running) {
    for (Xpp3Dom list : settings.getChildren("systemProperties")) {
      for (Xpp3Dom entry : list.getChildren()) {
        boolean isPair = entry.getChild("name") != null;
        String name = isPair ? valueOf(entry.getChild("name")) : entry.getName();
        running.properties.put(name, valueOf(isPair ? entry.getChild("value") : entry));
      }
    }
    for (Xpp3Dom list : settings.getChildren("systemPropertyVariables")) {
      takeAll(list, running.properties);
    }
    userProperties.forEach((name, value) -> running.properties.put(name.toString(), value.toString()));
    running.properties.forEach((name, value) -> {
      if (value.contains("${")) {
        running.needs.add("the system property " + name);
      }
    });
  }

  private static boolean takePatterns(Xpp3Dom setting, List<String> patterns) {
    for (Xpp3Dom entry : setting.getChildren()) {
      String pattern = String.valueOf(entry.getValue()).trim().replaceAll("\\.(java|class|\\*)$", "");
      patterns.add(pattern.startsWith("**/") ? pattern : "**/" + pattern);
    }
    return patterns.stream().allMatch(pattern -> pattern.matches("[\\w*?/$]+"));
  }
}
