module example.com/unused

go 1.26.0

require sextant v0.0.0

replace sextant => ../..
