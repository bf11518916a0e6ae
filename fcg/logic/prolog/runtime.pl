/* Runs a goal for Python, and returns whatever it throws as a value. */

:- module(holophrase_runtime, [deeper/2, message_text/2]).
:- use_module(library(janus)).

run(-(Module, Name, Arguments), Reply) :-
    catch(reply(Module, Name, Arguments, Reply), Ball, caught(Ball, Reply)).

reply(Module, Name, Arguments, ok-Result) :-
    Goal =.. [Name|Arguments],
    (   call(Module:Goal, Result)
    ->  true
    ;   Result = @(none)
    ).

% Python's signal handlers run in the heartbeat. Later Prologs have a term of their own for Ctrl-C.
caught(error(python_error('KeyboardInterrupt', _), _), interrupt-[]) :- !.
caught(unwind(keyboard_interrupt), interrupt-[]) :- !.
caught(error(python_error(_, Exception), _), error-Exception) :- py_is_object(Exception), !.
caught(too_deep, too_deep-[]) :- !.
caught(Ball, error-Text) :- message_text(Ball, Text).

%!  message_text(+Message, -Text) is det.
%   The first line of a message, as Prolog would print it.
message_text(error(existence_error(procedure, Name), _), Text) :- !,
    format(string(Text), "Unknown procedure: ~q", [Name]).
message_text(Message, Text) :-
    message_to_string(Message, Lines),
    split_string(Lines, "\n", " ", [Text|_]).

%!  deeper(+Room, -Left) is det.
%   Janus converts terms by recursion in C, so one that is too deep would end the process.
deeper(Room, Left) :-
    (   Room > 0
    ->  Left is Room - 1
    ;   throw(too_deep)
    ).
