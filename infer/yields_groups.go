package infer

import "github.com/wilks-hep/wilks/model"

// sampleGroups has, for each channel, the names of its groups of two or more samples, and those samples' places in it.
type sampleGroups struct {
	names   [][]string
	members [][][]int
}

func groupSamples(m *model.Model, groupOf func(channel string, sample Yield) string) sampleGroups {
	g := sampleGroups{make([][]string, len(m.Channels)), make([][][]int, len(m.Channels))}
	if groupOf == nil {
		return g
	}
	for i, c := range m.Channels {
		members := map[string][]int{}
		for k := range c.Samples {
			name := groupOf(c.Name, Yield{Name: c.Samples[k].Name, Signal: m.IsSignal(&c.Samples[k])})
			members[name] = append(members[name], k)
			if name != "" && len(members[name]) == 2 {
				g.names[i] = append(g.names[i], name)
			}
		}
		for _, name := range g.names[i] {
			g.members[i] = append(g.members[i], members[name])
		}
	}
	return g
}
