<?xml version="1.0" encoding="UTF-8"?>
<plugin>
  <extension point="org.eclipse.jdt.ls.core.delegateCommandHandler">
    <delegateCommandHandler class="sextant.plugin.Commands">
      <command id="sextant"/>
    </delegateCommandHandler>
  </extension>
</plugin>
