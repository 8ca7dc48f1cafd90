package capture

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// HitCondition picks passes by their number. The zero value picks every pass.
type HitCondition struct {
	operator string
	operand  int
}

// maxHitCondition is the length in bytes of the longest hit condition.
const maxHitCondition = 100

var hitConditionSyntax = regexp.MustCompile(`^(==|=|>=|<=|>|<|%|)\s*(\d+)$`)

// ParseHitCondition reads "5" or "== 5" (the fifth pass only), "> 5", ">= 5", "< 5", "<= 5" or "% 5" (every fifth).
func ParseHitCondition(text string) (HitCondition, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return HitCondition{}, nil
	}
	if len(text) > maxHitCondition {
		return HitCondition{}, fmt.Errorf("the hit condition has %d bytes, and the limit is %d; write 5, >5 or %%5", len(text), maxHitCondition)
	}
	match := hitConditionSyntax.FindStringSubmatch(text)
	if match == nil {
		return HitCondition{}, fmt.Errorf("hit condition %q is not understood; write 5, >5, >=5, <5, <=5 or %%5", text)
	}
	operand, err := strconv.Atoi(match[2])
	if err != nil {
		return HitCondition{}, fmt.Errorf("the number in hit condition %q is too large", text)
	}
	condition := HitCondition{operator: match[1], operand: operand}
	if condition.operator == "" || condition.operator == "=" {
		condition.operator = "=="
	}
	if condition.Over(0) || condition.operator == "%" && operand == 0 {
		return HitCondition{}, fmt.Errorf("hit condition %q can never hold: passes count from 1", text)
	}
	return condition, nil
}

// Parts returns the operator (==, >, >=, <, <= or %) and its number. The operator of the zero value is empty.
func (c HitCondition) Parts() (operator string, operand int) { return c.operator, c.operand }

// Holds reports whether the pass with this number, counted from 1, is picked.
func (c HitCondition) Holds(pass int) bool {
	switch c.operator {
	case "==":
		return pass == c.operand
	case ">":
		return pass > c.operand
	case ">=":
		return pass >= c.operand
	case "<":
		return pass < c.operand
	case "<=":
		return pass <= c.operand
	case "%":
		return pass%c.operand == 0
	}
	return true
}

// Over reports whether no pass after this one can be picked.
func (c HitCondition) Over(pass int) bool {
	switch c.operator {
	case "==", "<=":
		return pass >= c.operand
	case "<":
		return pass+1 >= c.operand
	}
	return false
}
