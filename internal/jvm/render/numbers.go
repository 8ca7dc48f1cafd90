package render

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/tandem-debug/tandem/jdwp"
)

// maxMagnitude bounds a big number, in 32-bit words: about 39,000 digits. Even its first digit needs all of them.
const maxMagnitude = 4096

var errHugeNumber = fmt.Errorf("the number has more than %d bits", 32*maxMagnitude)

func (d *decoder) bigInteger(object jdwp.Value) *big.Int {
	fields := d.fields(object, "java.math.BigInteger", "signum", "mag")
	var magnitude []byte
	for _, word := range d.array(fields[1], maxMagnitude, errHugeNumber) {
		magnitude = binary.BigEndian.AppendUint32(magnitude, uint32(word.Bits))
	}
	n := new(big.Int).SetBytes(magnitude)
	if fields[0].Int() < 0 {
		n.Neg(n)
	}
	return n
}

func (d *decoder) bigDecimal(object jdwp.Value) string {
	const inflated = math.MinInt64 // intCompact when the digits are in intVal
	fields := d.fields(object, "java.math.BigDecimal", "intCompact", "intVal", "scale")
	unscaled := big.NewInt(fields[0].Int())
	if fields[0].Int() == inflated {
		unscaled = d.bigInteger(fields[1])
	}
	digits, negative := strings.CutPrefix(unscaled.String(), "-")
	if negative {
		return "-" + scaled(digits, fields[2].Int())
	}
	return scaled(digits, fields[2].Int())
}

// scaled places the point as BigDecimal.toString does.
func scaled(digits string, scale int64) string {
	const smallestPlainExponent = -6
	whole := int64(len(digits)) - scale
	switch {
	case scale == 0:
		return digits
	case scale > 0 && whole > 0:
		return digits[:whole] + "." + digits[whole:]
	case scale > 0 && whole-1 >= smallestPlainExponent:
		return "0." + strings.Repeat("0", int(-whole)) + digits
	case len(digits) > 1:
		digits = digits[:1] + "." + digits[1:]
	}
	return fmt.Sprintf("%sE%+d", digits, whole-1)
}
