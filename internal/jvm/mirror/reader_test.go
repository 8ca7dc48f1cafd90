package mirror

import "testing"

func TestAWideEachHoldsFewBranchesAndDoesAllItsWork(t *testing.T) {
	vm := &VM{}
	defer vm.branches.close()
	r := vm.NewReader(t.Context())
	const outer, inner = 3 * mostBranches, narrowEach + 1
	done, most := 0, 0
	wait := func() {
		most, r.unblocked = max(most, r.branches), true
		r.pause()
	}
	r.Each(outer, func(i int) {
		if wait(); i%100 == 0 {
			r.Each(inner, func(int) { wait(); done++ })
		}
		done++
	})
	if want := outer + (outer+99)/100*inner; done != want || r.branches != 0 {
		t.Errorf("%d pieces of work were done, of %d, and %d branches are left", done, want, r.branches)
	}
	if most < mostBranches || most > mostBranches+outer/100+1 {
		t.Errorf("%d branches waited at once; the bound is %d, and one for each nested Each", most, mostBranches)
	}
}
