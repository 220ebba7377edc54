//go:build !nogui

#import <Cocoa/Cocoa.h>

extern void sextantReopened(void);

@interface SextantReopener : NSObject
@end

@implementation SextantReopener
- (void)reopen:(NSAppleEventDescriptor *)event reply:(NSAppleEventDescriptor *)reply {
	sextantReopened();
}
@end

void sextantLeaveDock(void) {
	// The event manager does not retain its handler.
	static SextantReopener *reopener;
	reopener = [[SextantReopener alloc] init];
	[[NSAppleEventManager sharedAppleEventManager] setEventHandler:reopener
	                                                   andSelector:@selector(reopen:reply:)
	                                                 forEventClass:kCoreEventClass
	                                                    andEventID:kAEReopenApplication];
	[NSApp setActivationPolicy:NSApplicationActivationPolicyAccessory];
}
