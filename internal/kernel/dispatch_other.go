//go:build !amd64 || purego

package kernel

const useAVX2 = false

// Without the assembly, its names stand for the twins.
var (
	spreadAVX2       = spread
	projectAVX2      = project
	powersAVX2       = powers
	combineAVX2      = combine
	combineTilesAVX2 = combineTiles
	gramTileAVX2     = gramTile
	scaleByExpAVX2   = scaleByExp
)
