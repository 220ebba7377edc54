package sextant.maven;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.model.Build;
import org.apache.maven.model.Model;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.model.Profile;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * Writes a POM that has only a project's formatters. They rewrite files in place, so the POM is for
 * a scratch copy of the build, and names no folder of the real one.
 */
final class Formatting {
  private static final String SCRATCH = "${sextant.scratch}";
  private static final String SPOTLESS = "spotless-maven-plugin";
  /** The goal that formats, or "" for a formatter that cannot run apart from its build. */
  private static final Map<String, String> GOALS = new HashMap<>();
  /** These settings need the real build, or would read the copy in another encoding than UTF-8. */
  private static final List<String> DROPPED = Arrays.asList("ratchetFrom", "upToDateChecking", "cachedir", "encoding");

  static {
    GOALS.put(SPOTLESS, "apply");
    GOALS.put("spring-javaformat-maven-plugin", "apply");
    GOALS.put("fmt-maven-plugin", "format");
    GOALS.put("googleformatter-maven-plugin", "format");
    GOALS.put("formatter-maven-plugin", "format");
    GOALS.put("git-code-format-maven-plugin", "");
    GOALS.put("prettier-maven-plugin", "");
  }

  private final MavenProject project;
  private final Path root;
  private final Report.Formatter formatter = new Report.Formatter();
  private boolean ratchets;
  private boolean hasYear;

  private Formatting(MavenProject project, File root) {
    this.project = project;
    this.root = root.toPath();
  }

  /** Returns null for a project without a formatter. */
  static Report.Formatter describe(MavenProject project, File root) throws IOException {
    Formatting formatting = new Formatting(project, root);
    formatting.read();
    return formatting.formatter.name == null ? null : formatting.formatter;
  }

  private void read() throws IOException {
    Model model = new Model();
    model.setBuild(new Build());
    List<Plugin> plugins = new ArrayList<>(project.getBuildPlugins());
    if (project.getPluginManagement() != null && plugins.stream().noneMatch(Formatting::formatsJava)) {
      // It runs by `mvn spotless:check`. The other formatters are often managed by a parent, and not used.
      project.getPluginManagement().getPlugins().stream().filter(p -> p.getArtifactId().equals(SPOTLESS)).forEach(plugins::add);
    }
    for (Plugin plugin : plugins) {
      if (formatsJava(plugin)) {
        model.getBuild().addPlugin(alone(plugin));
      }
    }
    if (formatter.name == null) {
      findInProfiles();
      return;
    }
    model.setModelVersion("4.0.0");
    model.setGroupId(project.getGroupId());
    model.setArtifactId(project.getArtifactId());
    model.setVersion(project.getVersion());
    model.setInceptionYear(project.getInceptionYear());
    model.setPluginRepositories(project.getModel().getPluginRepositories());
    model.setRepositories(project.getModel().getRepositories());
    model.getBuild().setSourceDirectory(relocated(project.getBuild().getSourceDirectory()));
    model.getBuild().setTestSourceDirectory(relocated(project.getBuild().getTestSourceDirectory()));
    for (String name : project.getProperties().stringPropertyNames()) {
      ratchets |= name.equals("ratchetFrom");
      if (!DROPPED.contains(name)) {
        model.addProperty(name, relocated(project.getProperties().getProperty(name)));
      }
    }
    model.addProperty("project.build.sourceEncoding", "UTF-8");
    if (ratchets && hasYear) {
      formatter.obstacle = "the year in its licence header depends on git's history";
    }
    StringWriter pom = new StringWriter();
    new MavenXpp3Writer().write(pom, model);
    formatter.pom = pom.toString();
    formatter.root = root.toString();
  }

  private void findInProfiles() {
    for (Profile profile : project.getModel().getProfiles()) {
      for (Plugin plugin : profile.getBuild() == null ? new ArrayList<Plugin>() : profile.getBuild().getPlugins()) {
        if (formatsJava(plugin)) {
          formatter.name = plugin.getArtifactId();
          formatter.obstacle = "it is in the profile " + profile.getId() + ", which is not active";
        }
      }
    }
    if (formatter.name == null && project.getParent() != null && project.getParent().getFile() != null) {
      Formatting parent = new Formatting(project.getParent(), root.toFile());
      parent.findInProfiles();
      formatter.name = parent.formatter.name;
      formatter.obstacle = parent.formatter.obstacle;
    }
  }

  private static boolean formatsJava(Plugin plugin) {
    return GOALS.containsKey(plugin.getArtifactId())
        && (!plugin.getArtifactId().equals(SPOTLESS) || configurationOf(plugin).getChild("java") != null);
  }

  /** An execution has the plugin's settings too, and is what the build checks. */
  private static Xpp3Dom configurationOf(Plugin plugin) {
    Object configuration = plugin.getConfiguration();
    for (PluginExecution execution : plugin.getExecutions()) {
      Xpp3Dom own = (Xpp3Dom) execution.getConfiguration();
      if (own != null && (!plugin.getArtifactId().equals(SPOTLESS) || own.getChild("java") != null)) {
        configuration = own;
        break;
      }
    }
    return configuration == null ? new Xpp3Dom("configuration") : new Xpp3Dom((Xpp3Dom) configuration);
  }

  private Plugin alone(Plugin plugin) throws IOException {
    String goal = GOALS.get(plugin.getArtifactId());
    formatter.name = plugin.getArtifactId();
    formatter.goals.add(plugin.getKey() + ":" + goal);
    if (goal.isEmpty()) {
      formatter.obstacle = "Sextant cannot run it on one file";
    }
    Xpp3Dom configuration = configurationOf(plugin);
    for (int i = configuration.getChildCount() - 1; i >= 0 && formatter.name.equals(SPOTLESS); i--) {
      // Its other languages would only be downloaded.
      if (configuration.getChild(i).getName().matches("pom|markdown|json|yaml|kotlin|scala|groovy|sql|typescript|javascript")) {
        configuration.removeChild(i);
      }
    }
    relocate(configuration);
    Plugin copy = plugin.clone();
    copy.setExecutions(new ArrayList<>());
    copy.setConfiguration(configuration);
    return copy;
  }

  private void relocate(Xpp3Dom setting) throws IOException {
    for (int i = setting.getChildCount() - 1; i >= 0; i--) {
      ratchets |= setting.getChild(i).getName().equals("ratchetFrom");
      if (DROPPED.contains(setting.getChild(i).getName())) {
        setting.removeChild(i);
      } else {
        relocate(setting.getChild(i));
      }
    }
    if (setting.getValue() == null) {
      return;
    }
    String value = setting.getValue().replace("${session.executionRootDirectory}", root.toString());
    Path path = Generators.pathOf(project, value);
    boolean isFile = path != null && Files.isRegularFile(path);
    hasYear |= (isFile ? new String(Files.readAllBytes(path), StandardCharsets.ISO_8859_1) : value).matches("(?s).*\\$(YEAR|today).*");
    if (isFile && path.startsWith(root)) {
      formatter.files.add(path.toString());
    }
    setting.setValue(isFile && !path.startsWith(root) ? path.toString() : relocated(value));
  }

  private String relocated(String value) {
    Path path = Generators.pathOf(project, value);
    boolean isFolderOutside = path != null && !path.startsWith(root) && path.getNameCount() > 0 && Files.isDirectory(path);
    return isFolderOutside ? SCRATCH : value.replace(root.toString(), SCRATCH);
  }
}
