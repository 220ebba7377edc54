package sextant.maven;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Finds the plugins that write Java sources, with what they read and write. No plugin runs, so names are the evidence. */
final class Generators {
  private static final String KNOWN = ".*(codegen|templating|proto|antlr|javacc|jflex|xjc|jaxb|wsdl|avro|thrift|modello|"
      + "openapi-generator|jsonschema2pojo|kotlin|scala|groovy).*";
  private static final String LIKELY = ".*(generate(-test)?-sources|generat[eo]r?[\\], ]|generator-).*";
  /** These often run in the phases of generators, and write no Java. */
  private static final String OTHERS = ".*(resources|git-commit|buildnumber|build-helper|properties|enforcer|checkstyle|spotless|"
      + "format|fmt|license|cyclonedx|sass|frontend|jacoco|javadoc|asciidoc|spring-boot|springdoc|flatten|sortpom|clean).*";
  /** The folders in src/main that generators read by default, each after a part of the plugin's name. */
  private static final String[][] FOLDERS = {
    {"antlr", "antlr3", "antlr4"}, {"proto", "proto", "protobuf"}, {"avro", "avro"}, {"javacc", "javacc", "jjtree"},
    {"jflex", "jflex"}, {"templating", "java-templates"}, {"jaxb", "xsd", "xjb"}, {"thrift", "thrift"}, {"modello", "mdo"},
  };

  private final MavenProject project;
  private final Path target;
  private final Report.Generator generator = new Report.Generator();

  private Generators(MavenProject project) {
    this.project = project;
    this.target = Paths.get(project.getBuild().getDirectory());
  }

  static void describe(MavenProject project, Report.Unit unit, boolean test) {
    for (Plugin plugin : project.getBuildPlugins()) {
      for (PluginExecution execution : plugin.getExecutions()) {
        String name = plugin.getArtifactId();
        String step = execution.getGoals() + " " + execution.getPhase();
        boolean known = (name + step).matches(KNOWN);
        boolean likely = (name + step).matches(LIKELY) && !name.matches(OTHERS);
        boolean late = String.valueOf(execution.getPhase()).matches("none|.*(package|integration-test|verify|install|site|deploy)");
        boolean compilesKotlin = name.equals("kotlin-maven-plugin")
            && !(step.contains("kapt") && String.valueOf(execution.getConfiguration()).contains("<annotationProcessorPath>"));
        if (late || compilesKotlin || !known && !likely) {
          continue;
        }
        boolean forTests = execution.getGoals().stream().allMatch(goal -> goal.toLowerCase().contains("test"))
            || String.valueOf(execution.getPhase()).contains("test");
        if (forTests == test) {
          Generators found = new Generators(project);
          found.generator.name = name;
          found.generator.guessed = !known;
          found.readDefaults(test);
          found.read((Xpp3Dom) execution.getConfiguration());
          if (!name.matches(".*(kotlin|scala|groovy).*")) { // These write classes.
            unit.generation.add(found.generator);
          }
          unit.generators.add(name);
          unit.running.needs.add(name);
        }
      }
    }
  }

  private void readDefaults(boolean test) {
    for (String[] folders : FOLDERS) {
      for (int i = 1; i < folders.length && generator.name.contains(folders[0]); i++) {
        generator.inputs.add(new File(project.getBasedir(), (test ? "src/test/" : "src/main/") + folders[i]).getPath());
      }
    }
  }

  /** Takes each setting that is a path as an output if its name says so, and otherwise as an input. */
  private void read(Xpp3Dom setting) {
    if (setting == null) {
      return;
    }
    for (Xpp3Dom child : setting.getChildren()) {
      read(child);
    }
    Path path = pathOf(project, setting.getValue());
    if (path == null || project.getBasedir().toPath().startsWith(path)) {
      return;
    }
    if (setting.getName().matches("(?i).*(output|target|destination|sourceRoot).*")) {
      if (setting.getValue().matches(".*[/\\\\].*")) {
        generator.outputs.add(path.toString());
      }
    } else if (!path.startsWith(target) && path.toFile().exists()) {
      generator.inputs.add(path.toString());
    }
  }

  /** Returns the path that a setting would be, or null. */
  static Path pathOf(MavenProject project, String value) {
    try {
      return value == null ? null : project.getBasedir().toPath().resolve(value.trim()).normalize();
    } catch (InvalidPathException notAPath) {
      return null;
    }
  }
}
