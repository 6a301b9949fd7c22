//go:build !amd64 || purego

package kernel

const useAVX2, useAVX512 = false, false

// Without the assembly, its names stand for the twins.
var (
	spreadAVX2       = spread
	projectAVX2      = project
	powersAVX2       = powers
	combineAVX2      = combine
	multiplyAVX2     = multiply
	combineTilesAVX2 = combineTiles
	scaleByExpAVX2   = scaleByExp

	subtractProductAVX2, subtractProductAVX512 = subtractProductGo, subtractProductGo
	substituteAVX2, substituteAVX512           = substituteGo, substituteGo
	transposeTilesAVX2                         = transposeTilesGo
	scaleRowsAVX2                              = scaleRowsGo

	expAVX2, expAVX512           = expGo, expGo
	logAVX2, logAVX512           = logGo, logGo
	productAVX2, productAVX512   = productGo, productGo
	lessAVX2, lessAVX512         = lessGo, lessGo
	atMostAVX2, atMostAVX512     = atMostGo, atMostGo
	ceilingAVX2, ceilingAVX512   = ceilingGo, ceilingGo
	selectAVX2, selectAVX512     = selectGo, selectGo
	scaleAddAVX2, scaleAddAVX512 = scaleAddGo, scaleAddGo
	fillAVX2                     = fillGo
)
