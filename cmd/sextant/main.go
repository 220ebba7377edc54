// Sextant serves what an IDE knows about code to coding agents, over MCP.
package main

import "sextant/app/launch"

func main() { launch.Main() }
