//go:build !purego

package kernel

import "testing"

// onEveryPath runs a test with each set of instructions that the processor has, and with none.
func onEveryPath(t *testing.T, name string, test func(t *testing.T)) {
	defer func(avx2, avx512 bool) { useAVX2, useAVX512 = avx2, avx512 }(useAVX2, useAVX512)
	if useAVX512 {
		t.Run(name+"/AVX-512", test)
		useAVX512 = false
	}
	if useAVX2 {
		t.Run(name+"/AVX2", test)
		useAVX2 = false
	}
	t.Run(name+"/Go", test)
}

// BenchmarkPeak measures the processor's limit on one core. GODEBUG=cpu.avx512f=off gives that of AVX2.
func BenchmarkPeak(b *testing.B) {
	const rounds, vectors = 100_000, 12
	switch {
	case useAVX512:
		measure(b, 2*rounds*vectors*2*Lanes, nil, func() { peakAVX512(rounds) })
	case useAVX2:
		measure(b, 2*rounds*vectors*Lanes, nil, func() { peakAVX2(rounds) })
	}
}
