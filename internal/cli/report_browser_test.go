//go:build unix

package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/report"
)

// A browser is one tab of a headless Chromium, driven by the DevTools protocol over pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	id       int
	session  string
	events   []devToolsMessage
}

type devToolsMessage struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("needs chromium on the PATH")
	}
	pipe := func() (from, to *os.File) {
		from, to, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = from.Close(), to.Close() })
		return from, to
	}
	itsInput, commands := pipe()
	replies, itsOutput := pipe()
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--no-first-run", "--disable-gpu",
		"--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it will not start as root otherwise
	}
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{itsInput, itsOutput}, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait() })
	_, _ = itsOutput.Close(), replies.SetReadDeadline(time.Now().Add(2*time.Minute))

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", `{"url": "about:blank"}`, &tab)
	b.call("Target.attachToTarget", fmt.Sprintf(`{"targetId": %q, "flatten": true}`, tab.TargetID), &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", "{}", new(any))
	}
	return b
}

// next reads one message, and keeps it if it is an event.
func (b *browser) next() (m devToolsMessage) {
	b.t.Helper()
	text, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	if err != nil || m.Error != nil {
		b.t.Fatalf("from Chromium: %v %s", err, m.Error)
	}
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func (b *browser) call(method, parameters string, result any) {
	b.t.Helper()
	b.id++
	session := ""
	if b.session != "" {
		session = fmt.Sprintf(`, "sessionId": %q`, b.session)
	}
	fmt.Fprintf(b.commands, `{"id": %d, "method": %q, "params": %s%s}`+"\x00", b.id, method, parameters, session)
	m := b.next()
	for m.ID != b.id {
		m = b.next()
	}
	if err := json.Unmarshal(m.Result, result); err != nil {
		b.t.Fatal(err)
	}
}

// open loads a file, and returns its address.
func (b *browser) open(path string) string {
	address := (&url.URL{Scheme: "file", Path: path}).String()
	b.events = nil
	b.call("Page.navigate", fmt.Sprintf(`{"url": %q}`, address), new(any))
	for !b.holds(fmt.Sprintf(`location.href === %q && document.readyState === "complete"`, address)) {
		time.Sleep(10 * time.Millisecond)
	}
	return address
}

func (b *browser) holds(expression string) bool {
	var reply struct{ Result struct{ Value any } }
	b.call("Runtime.evaluate", fmt.Sprintf(`{"expression": %q}`, expression), &reply)
	return reply.Result.Value == true
}

func TestReportInABrowser(t *testing.T) {
	b, page := startBrowser(t), filepath.Join(t.TempDir(), "report.html")
	workspace := tempFile(t, "workspace.json", regionsWorkspace("85, 90"))
	var result report.Result
	wilks(t, "report", workspace, "--json").decode(&result)
	wilks(t, "report", workspace, "--title", "</title><script>", "-o", page).succeeds()
	address := b.open(page)

	const shown = `((selector, text) => [...document.querySelectorAll(selector)].some((e) => e.textContent === text))`
	const sorted = `((sign) => {
		const heading = [...document.querySelectorAll("th")].find((e) => e.textContent === "Post-fit");
		heading.querySelector("button").click();
		const values = [...heading.closest("table").tBodies[0].rows].map((row) => parseFloat(row.cells[heading.cellIndex].textContent));
		return values.length === 9 && values.every((value, i) => i === 0 || sign * (value - values[i - 1]) > -1);
	})`
	for _, expression := range []string{
		`document.title === "</title><script>" && document.scripts.length === 1 && !document.querySelector("img, b, pre")`,
		fmt.Sprintf(`!document.documentElement.textContent.includes(%q)`, filepath.Dir(workspace)),
		shown + `("td", "<script>")`, shown + `("svg text", "<script>")`, fmt.Sprintf(`%s("td", %q)`, shown, hostileSample),
		`document.querySelectorAll("figure svg").length === document.querySelectorAll("figure").length && document.querySelectorAll("figure").length > 10`,
		sorted + "(1)", sorted + "(-1)",
	} {
		if !b.holds(expression) {
			t.Errorf("not true of the page: %s", expression)
		}
	}
	checkWidths(t, b)
	checkNumbers(t, b, &result)

	var requests []string
	for _, event := range b.events {
		var sent struct{ Request struct{ URL string } }
		switch event.Method {
		case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
			t.Errorf("in the console: %s", event.Params)
		case "Network.requestWillBeSent":
			if err := json.Unmarshal(event.Params, &sent); err != nil || !strings.HasPrefix(sent.Request.URL, "data:") {
				requests = append(requests, sent.Request.URL)
			}
		}
	}
	if !slices.Equal(requests, []string{address}) {
		t.Errorf("the requests are %q, not just the page", requests)
	}
	checkLongTable(t, b)

	long := strings.Repeat("a_very_long_name", 12)
	card := tempFile(t, long+".txt", strings.ReplaceAll("bin c@\nobservation 60\nbin c@ c@\nprocess s@ b@\nprocess 0 1\nrate 10 50\nn@ lnN - 1.1\n", "@", long))
	for i, input := range []string{card, "@stop/analysis.yaml --where m_neutralino=0"} {
		page := filepath.Join(t.TempDir(), fmt.Sprint(i, ".html"))
		typed(t, "report --method asymptotic "+input, "-o", page).succeeds()
		b.open(page)
		checkWidths(t, b)
	}
}

// checkWidths requires that neither the page nor anything in it scrolls sideways or is cut off, and that a laptop's tables keep their columns.
func checkWidths(t *testing.T, b *browser) {
	t.Helper()
	for _, width := range []int{1280, 1024, 360, 1280} {
		b.call("Emulation.setDeviceMetricsOverride", fmt.Sprintf(`{"width": %d, "height": 800, "deviceScaleFactor": 1, "mobile": false}`, width), new(any))
		b.call("Runtime.evaluate", `{"expression": "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))", "awaitPromise": true}`, new(any))
		const fits = `[...document.querySelectorAll("html, aside ul, .table, figure, figure div")].every((e) => e.scrollWidth <= e.clientWidth)`
		if !b.holds(fmt.Sprintf("innerWidth === %d && %s", width, fits)) {
			t.Errorf("something scrolls sideways at a width of %d", width)
		}
		if width >= 1024 && b.holds(`document.querySelector(".stacked") !== null`) {
			t.Errorf("a table is stacked at a width of %d", width)
		}
	}
}

// checkNumbers finds cells by the headings of their rows and columns, and compares them with the result.
func checkNumbers(t *testing.T, b *browser, r *report.Result) {
	const has = `((row, column, value, tolerance) => [...document.querySelectorAll("tbody tr")].some((tr) => {
		const headings = [...(tr.closest("table").tHead?.rows[0].cells ?? [])].map((th) => th.textContent);
		const cell = tr.cells[column === "" ? 1 : headings.indexOf(column)];
		return tr.cells[0].textContent.trim() === row && Math.abs(parseFloat(cell?.textContent) - value) <= tolerance;
	}))`
	const digits, decimals = 5e-4, 5e-3 // the rounding to four digits, and to two decimals
	check := func(row, column string, value, tolerance float64) {
		if !b.holds(fmt.Sprintf("%s(%q, %q, %v, %v)", has, row, column, value, tolerance)) {
			t.Errorf("no table has %v in the row %q and the column %q", value, row, column)
		}
	}
	check("CLs", "", r.Test.CLs, digits*r.Test.CLs)
	for i, column := range []string{"-2 sigma", "-1 sigma", "median", "+1 sigma", "+2 sigma"} {
		check("Expected limit (post-fit)", column, r.Limit.ExpectedLimit[i], digits*r.Limit.ExpectedLimit[i])
	}
	for _, p := range r.Fit.Parameters {
		if !math.IsNaN(p.Pull) {
			check(p.Name, "Pull", p.Pull, decimals)
			check(p.Name, "Constraint", p.Constraint, decimals)
		}
	}
}

// checkLongTable searches and sorts rows that the page does not start with.
func checkLongTable(t *testing.T, b *browser) {
	names, values := table.Column{Name: "Name"}, table.Column{Name: "Value"}
	for i := range 1500 {
		names.Text, values.Values = append(names.Text, fmt.Sprint("</script>", i)), append(values.Values, float64(i)*1e5)
		values.Up = append(values.Up, 1e5)
	}
	values.Down = values.Up
	page := present.Page{Sections: []present.Section{{Tables: []present.PageTable{{Table: table.Table{names, values}}}}}}
	html, err := page.HTML(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	b.open(tempFile(t, "long.html", string(html)))
	const rows, search = `document.querySelector("tbody").rows`, `document.querySelector("input")`
	for _, expression := range []string{
		rows + `.length === 200`,
		`document.querySelector(".search button").click(), ` + rows + `.length === 800`,
		`[0, 1].forEach(() => document.querySelector("th.number").click()), ` + rows + `[0].cells[0].textContent === "</script>1499"`,
		search + `.value = "T>123", ` + search + `.dispatchEvent(new Event("input")), document.querySelector("output").value === "11 rows"`,
	} {
		if !b.holds(expression) {
			t.Errorf("not true of the long table: %s", expression)
		}
	}
}
