package js

import (
	"slices"
	"strings"
)

// optionsWithValue are those of node whose value may be the next word.
var optionsWithValue = []string{
	"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "--env-file", "--env-file-if-exists",
	"--inspect-port", "--debug-port", "--title", "--input-type", "--watch-path", "--disable-warning", "--icu-data-dir",
	"--openssl-config", "--unhandled-rejections", "--test-reporter", "--test-reporter-destination", "--test-name-pattern",
}

// splitCommand divides the words after node into its own options, and the script that it runs, if any.
func splitCommand(words []string) (options []string, script string) {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case slices.Contains([]string{"-e", "--eval", "-p", "--print", "--run", "-"}, word):
			return append(options, word), ""
		case slices.Contains(optionsWithValue, word) && i+1 < len(words):
			i++
			options = append(options, word+"="+words[i])
		case strings.HasPrefix(word, "-"):
			options = append(options, word)
		default:
			return options, word
		}
	}
	return options, ""
}

// option returns the value of the last option with one of the names.
func option(options []string, names ...string) (value string, given bool) {
	for _, word := range slices.Backward(options) {
		if name, value, _ := strings.Cut(word, "="); slices.Contains(names, name) {
			return value, true
		}
	}
	return "", false
}
