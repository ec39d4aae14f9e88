package providers

// Info is what is known about one model.
type Info struct {
	Name   string // provider/model
	Window int    // tokens that a request may hold; never zero
	// Tools, Vision and Reasons say what the model can do.
	Tools, Vision, Reasons bool
	// Listed is false when no source knows the model, so that all else is a guess.
	Listed bool
	Price  *Price // nil when unknown
}

// A Price is US dollars for a million tokens.
type Price struct {
	Input, Output         float64
	CacheRead, CacheWrite float64
}

// Cost is what u cost in US dollars, or nil when that is not known.
func (i Info) Cost(u Usage) *float64 {
	if u.Billed != nil || i.Price == nil {
		return u.Billed
	}
	p := i.Price
	fresh := u.Input - u.CacheRead - u.CacheWrite
	usd := (float64(fresh)*p.Input + float64(u.CacheRead)*p.CacheRead + float64(u.CacheWrite)*p.CacheWrite + float64(u.Output)*p.Output) / 1e6
	return &usd
}
