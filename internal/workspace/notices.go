package workspace

import "slices"

// maxNotices bounds those that wait in memory for the project's next answer.
const maxNotices = 5

// leaveNotice has the project's next answer say something that happened between calls.
func (p *Project) leaveNotice(notice string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notices = append(p.notices[max(len(p.notices)+1-maxNotices, 0):], notice)
}

// TakeNotices returns, once, what the project's next answer must say: interrupted edits, and engines that were stopped.
func (p *Project) TakeNotices() []string {
	var notices []string
	for _, folder := range p.Folders() {
		notices = append(notices, p.workspace.journal.TakeNotices(folder)...)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	notices = slices.Concat(notices, p.notices)
	p.notices = nil
	return notices
}
